//! What `launch!` and `kernel_params!` deliver to the device.

use std::ffi::c_void;
use std::hint::black_box;
use std::ptr::null_mut;

use cuda_sys::*;

use crate::common::results;
use crate::fixtures::*;

pub fn a_kernel_without_arguments_runs() {
    let mut count = 40;
    unsafe {
        ok!(cudaMemcpyToSymbol(
            launches().cast(),
            (&raw const count).cast(),
            4,
            0,
            cudaMemcpyHostToDevice
        ));
        ok!(launch!(no_arguments<<<1, 1>>>()));
        ok!(launch!(crate::fixtures::no_arguments<<<1, 1>>>()));
        ok!(cudaMemcpyFromSymbol(
            (&raw mut count).cast(),
            launches().cast(),
            4,
            0,
            cudaMemcpyDeviceToHost
        ));
    }
    assert_eq!(count, 42);
}

pub fn twenty_mixed_scalars_and_temporaries_arrive() {
    let arrived = results(|out| unsafe {
        launch!(twenty<<<1, 1>>>(
            out, -1, 2.5, 255, -(1 << 50), -5, 6.25, true, 1 << 52, 65535, black_box(-9) - 1, black_box(11),
            String::from("twelve bytes").len(), u32::MAX, f64::from(black_box(14)), -15, 16.5, 17, 18, -19,
        ))
    });
    let (big, max) = ((1u64 << 50) as f64, u32::MAX.into());
    let expected = [
        -1.,
        2.5,
        255.,
        -big,
        -5.,
        6.25,
        1.,
        4. * big,
        65535.,
        -10.,
        11.,
        12.,
        max,
        14.,
        -15.,
        16.5,
        17.,
        18.,
        -19.,
    ];
    assert_eq!(arrived, expected);
}

pub fn over_aligned_structs_arrive() {
    let wide = Wide { tag: 2, values: [0.5, 0., 3.] };
    let vector = make_float4(6., 0., 0., 7.);
    let mixed = Mixed { small: 5, vector, handle: cudaStreamPerThread, last: 9 };
    assert_eq!((align_of::<Wide>(), align_of::<Mixed>()), (64, 16));
    let arrived = results(|out| unsafe { launch!(structs<<<1, 1>>>(out, 1, wide, 4, mixed)) });
    assert_eq!(arrived, [1., 2., 3., 4., 5., 6., 7., 2., 9.]);
    assert_eq!(results(|out| unsafe { launch!(inner_pass<<<1, 1>>>(out, wide)) }), [0.5]);
}

pub fn each_form_of_configuration_arrives() {
    let (block, table) = (dim3::from((2, 3, 4)), [geometry]);
    unsafe {
        assert_eq!(
            results(|out| launch!(geometry<<<5, 64 >> 1>>>(out))),
            [5., 1., 1., 32., 1., 1., 0.]
        );
        assert_eq!(
            results(|out| launch!(geometry<<<(5, 6), block, size_of::<[u8; 96]>()>>>(out))),
            [5., 6., 1., 2., 3., 4., 96.]
        );
        assert_eq!(
            results(|out| launch!((table[0])<<<block, 1, 16, cudaStreamPerThread>>>(out))),
            [2., 3., 4., 1., 1., 1., 16.]
        );
    }
}

pub fn sizes_of_any_integer_type_arrive_and_never_wrap() {
    static mut OUT: *mut f64 = null_mut();
    macro_rules! pass_on {
        ($kernel:path, $($configuration:tt)*) => { launch!($kernel<<<$($configuration)*>>>(OUT)) };
    }
    let arrived = results(|out| unsafe {
        OUT = out;
        pass_on!(geometry, (5_i32, 6_usize), 32_usize, 16_i32, 0)
    });
    assert_eq!(arrived, [5., 6., 1., 32., 1., 1., 16.]);
    // rustc infers these.
    let arrived =
        results(|out| unsafe { launch!(geometry<<<(2_u8 as _, 3), 1, 8_u8 as _>>>(out)) });
    assert_eq!(arrived, [2., 3., 1., 1., 1., 1., 8.]);

    let untouched = results(|out| unsafe {
        for status in [
            launch!(geometry<<<(1_usize << 32) + 1, 1>>>(out)),
            launch!(geometry<<<1, (1, 1 - (1_i64 << 32))>>>(out)),
            launch!(geometry<<<black_box(-1_i32), 1>>>(out)),
            launch!(geometry<<<1, 1, -1_i32>>>(out)),
            launch!(geometry<<<1, 1, 1_u64 << 32>>>(out)),
            cudaGetLastError(),
        ] {
            assert_ne!(status, cudaSuccess);
        }
        cudaSuccess
    });
    assert_eq!(untouched, [0.; 7]);
}

pub fn a_failed_launch_returns_its_status() {
    let expected =
        if cfg!(cuda_ge_13_0) { cudaErrorInvalidValue } else { cudaErrorInvalidConfiguration };
    assert_eq!(
        unsafe { [launch!(no_arguments<<<1, 2048>>>()), cudaGetLastError()] },
        [expected; 2]
    );
}

pub fn templates_mangled_names_and_constant_memory_work() {
    let host: [f32; 3] = [2., 3., 5.];
    let symbol: *mut [f32; 3] = weights();
    unsafe {
        ok!(cudaMemcpyToSymbol(symbol.cast(), host.as_ptr().cast(), 12, 0, cudaMemcpyHostToDevice));
        assert_eq!(results(|out| launch!(inner_weigh_float_2<<<1, 1>>>(out, 0.5))), [2.5]);
        let arrived = results(|out| {
            ok!(launch!(inner_weigh_int_0<<<1, 1>>>(out, 7)));
            launch!(mangled<<<1, 1>>>(out, out))
        });
        assert_eq!(arrived, [14., 15.]);
    }
}

pub fn kernel_params_serves_graphs_and_extended_and_cooperative_launches() {
    let (grid, block) = (dim3::from(3), dim3::from(2));
    let in_graph = results(|out| unsafe {
        let (mut graph, mut node, mut exec) = (null_mut(), null_mut(), null_mut());
        let mut args = kernel_params!(geometry(out));
        let params = cudaKernelNodeParams {
            func: geometry as *mut c_void,
            gridDim: grid,
            blockDim: block,
            kernelParams: args.as_mut_ptr().cast(),
            ..Default::default()
        };
        ok!(cudaGraphCreate(&mut graph, 0));
        ok!(cudaGraphAddKernelNode(&mut node, graph, null_mut(), 0, &params));
        ok!(cudaGraphInstantiate(&mut exec, graph, 0));
        ok!(cudaGraphLaunch(exec, null_mut()));
        ok!(cudaGraphExecDestroy(exec));
        cudaGraphDestroy(graph)
    });
    let extended = results(|out| unsafe {
        let config = cudaLaunchConfig_t { gridDim: grid, blockDim: block, ..Default::default() };
        cudaLaunchKernelExC(
            &config,
            geometry as *const c_void,
            kernel_params!(geometry(out)).as_mut_ptr().cast(),
        )
    });
    assert_eq!([in_graph, extended], [[3., 1., 1., 2., 1., 1., 0.]; 2]);

    let [sum, ..] = results::<3>(|out| unsafe {
        let values = out.add(1).cast();
        let mut args = kernel_params!(grid_sum(values, out));
        cudaLaunchCooperativeKernel(
            grid_sum as *const c_void,
            4.into(),
            1.into(),
            args.as_mut_ptr().cast(),
            0,
            null_mut(),
        )
    });
    assert_eq!(sum, 10.);
}

/// While the thread's own stream captures, only a launch into it becomes a node.
pub fn each_launch_macro_uses_its_own_default_stream() {
    mod threaded {
        use cuda_sys::per_thread::*;

        pub fn launch() -> cudaError_t {
            unsafe { launch!(crate::fixtures::no_arguments<<<1, 1>>>()) }
        }
    }
    let (mut graph, mut nodes) = (null_mut(), 0);
    unsafe {
        ok!(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
        ok!(threaded::launch());
        ok!(cudaStreamEndCapture(cudaStreamPerThread, &mut graph));
        ok!(cudaGraphGetNodes(graph, null_mut(), &mut nodes));
        assert_eq!(nodes, 1);
        ok!(cudaGraphDestroy(graph));

        ok!(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
        assert_eq!(launch!(no_arguments<<<1, 1>>>()), cudaErrorStreamCaptureImplicit);
        assert_eq!(
            cudaStreamEndCapture(cudaStreamPerThread, &mut graph),
            cudaErrorStreamCaptureInvalidated
        );
        let _ = cudaGetLastError();
    }
}
