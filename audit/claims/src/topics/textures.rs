//! Texture and surface objects. The texture of `ramp` is one row: 0, 10, 20, 30.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { texel_centres_are_at_halves: Documented(manual: LINEAR_FILTERING);
        "With linear filtering, a texel's own value is at its index plus 0.5, and a whole coordinate gives the mean of two."
        [cudaCreateTextureObject] {
        let texture = texture(&cudaTextureDesc { filterMode: cudaFilterModeLinear, ..Default::default() });
        expect!([1.5, 2.0].map(|x| sampled(texture, x)) => [10, 15]);
    }},
    claim! { wrapping_needs_normalised_coordinates: Documented(api: cudaCreateTextureObject), pitfall;
        "Without normalised coordinates, a texture that is told to wrap clamps, with no error."
        [cudaCreateTextureObject] {
        let wrapping = |normalizedCoords| texture(&cudaTextureDesc { addressMode: [cudaAddressModeWrap; 3], normalizedCoords, ..Default::default() });
        expect!([sampled(wrapping(0), 5.5), sampled(wrapping(1), 5.5 / 4.0)] => [30, 10]);
    }},
    claim! { integers_cannot_be_filtered: Documented(types: cudaErrorInvalidFilterSetting);
        "Linear filtering of a texture that returns integers gives `cudaErrorInvalidFilterSetting`."
        [cudaCreateTextureObject] {
        let create = |filterMode| call!(cudaCreateTextureObject(&mut 0, &resource(array(4, 1)), &cudaTextureDesc { filterMode, ..Default::default() }, null()));
        expect!([cudaFilterModePoint, cudaFilterModeLinear].map(create) => [cudaSuccess, cudaErrorInvalidFilterSetting]);
    }},
    claim! { a_texture_keeps_its_descriptions: Documented(api: cudaGetTextureObjectResourceDesc, cudaGetTextureObjectTextureDesc, cudaGetTextureObjectResourceViewDesc);
        "A texture object gives back its resource, its sampling and its view."
        [cudaGetTextureObjectResourceDesc, cudaGetTextureObjectTextureDesc, cudaGetTextureObjectResourceViewDesc] {
        let (array, sampling) = (ramp(), cudaTextureDesc { normalizedCoords: 1, ..Default::default() });
        let view = cudaResourceViewDesc { format: cudaResViewFormatFloat1, width: 4, height: 1, ..Default::default() };
        let viewed = get!(out => cudaCreateTextureObject(out, &resource(array), &sampling, &view));
        let (resource, sampling, view): (cudaResourceDesc, cudaTextureDesc, cudaResourceViewDesc) = (
            get!(out => cudaGetTextureObjectResourceDesc(out, viewed)),
            get!(out => cudaGetTextureObjectTextureDesc(out, viewed)),
            get!(out => cudaGetTextureObjectResourceViewDesc(out, viewed)),
        );
        expect!((resource.res.array.array == array, sampling.normalizedCoords, view.width) => (true, 1, 4));
    }},
    claim! { a_missing_view_is_no_error: Contradicts(api: cudaGetTextureObjectResourceViewDesc), pitfall;
        "Asking for the view of a texture that has none succeeds, and what comes back does not describe the texture."
        [cudaGetTextureObjectResourceViewDesc] {
        let mut view = cudaResourceViewDesc::default();
        expect!(cudaGetTextureObjectResourceViewDesc(&mut view, texture(&Default::default())) => cudaSuccess);
        expect!((view.format, view.width) == (cudaResViewFormatFloat1, 4) => false);
    }},
    claim! { destroying_an_object_keeps_its_array: Observed;
        "Destroying a texture or surface object leaves its array as it was."
        [cudaDestroyTextureObject, cudaDestroySurfaceObject] {
        let array = ramp();
        ok!(cudaDestroyTextureObject(get!(out => cudaCreateTextureObject(out, &resource(array), &Default::default(), null()))));
        ok!(cudaDestroySurfaceObject(get!(out => cudaCreateSurfaceObject(out, &resource(array)))));
        expect!(f32::from_bits(element(array, 2, 0) as u32) => 20.0);
    }},
    claim! { linear_textures_are_aligned_and_limited: Documented(api: cudaCreateTextureObject);
        "A texture over linear memory must start at the texture alignment, and have no more elements than the device reports."
        [cudaCreateTextureObject, cudaDeviceGetTexture1DLinearMaxWidth] {
        let format = cudaCreateChannelDescOf::<u8>();
        let most: usize = get!(out => cudaDeviceGetTexture1DLinearMaxWidth(out, &format, 0));
        let d: *mut c_void = get!(out => cudaMalloc(out, most + 1));
        let create = |start, bytes| {
            let mut linear = cudaResourceDesc { resType: cudaResourceTypeLinear, ..Default::default() };
            (linear.res.linear.devPtr, linear.res.linear.desc, linear.res.linear.sizeInBytes) = (start, format, bytes);
            call!(cudaCreateTextureObject(&mut 0, &linear, &Default::default(), null()))
        };
        expect!(create(d, most) => cudaSuccess);
        expect!(create(d, most + 1) => cudaErrorInvalidValue);
        expect!(create(d.byte_add(4), 1024) => cudaErrorInvalidValue);
    }},
    claim! { a_surface_counts_x_in_bytes: Documented(manual: SURFACES);
        "A kernel addresses a surface's columns in bytes, where a texture's are elements."
        [cudaCreateSurfaceObject, cudaGetSurfaceObjectResourceDesc] {
        let surface = get!(out => cudaCreateSurfaceObject(out, &resource(ramp())));
        ok!(launch!(paint<<<1, 1>>>(surface, 8, 5)));
        let stored: cudaResourceDesc = get!(out => cudaGetSurfaceObjectResourceDesc(out, surface));
        expect!(element(stored.res.array.array, 2, 0) => 5);
    }},
];

// SAFETY, for these: each call writes to a local or to memory just allocated.

fn ramp() -> cudaArray_t {
    let values: [f32; 4] = [0.0, 10.0, 20.0, 30.0];
    unsafe {
        let array = get!(out => cudaMallocArray(out, &cudaCreateChannelDescOf::<f32>(), 4, 1, cudaArraySurfaceLoadStore));
        ok!(cudaMemcpy2DToArray(array, 0, 0, values.as_ptr().cast(), 16, 16, 1, cudaMemcpyDefault));
        array
    }
}

fn resource(array: cudaArray_t) -> cudaResourceDesc {
    let mut resource = cudaResourceDesc { resType: cudaResourceTypeArray, ..Default::default() };
    resource.res.array.array = array;
    resource
}

fn texture(sampling: &cudaTextureDesc) -> cudaTextureObject_t {
    unsafe { get!(out => cudaCreateTextureObject(out, &resource(ramp()), sampling, null())) }
}

/// # Safety
///
/// `texture` must be live.
unsafe fn sampled(texture: cudaTextureObject_t, x: f32) -> c_int {
    let d = device(INT);
    unsafe {
        ok!(launch!(sample<<<1, 1>>>(d, texture, x)));
        read(d)
    }
}
