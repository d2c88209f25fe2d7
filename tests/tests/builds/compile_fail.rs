//! The classic launch mistakes must not compile.

use crate::scratch::Crate;

#[test]
fn wrong_arguments_are_refused() {
    let mut user = Crate::new("compile_fail");
    user.source("").file(
        "k.cu",
        "__global__ void k(float *, int, float) {}\n#define kernel k\n#define value k",
    );
    let mut check = |code: &str| {
        let p = "let p: *mut f32 = std::ptr::null_mut();";
        user.prints(&format!("{p} {code}")).cargo("check")
    };

    for (arguments, error) in [
        ("p, 1, 2.0", ""),
        ("p as _, 1_usize as _, 2_u8.into(),", ""),
        ("Default::default(), 1_u64.try_into().unwrap(), \"2\".parse().unwrap()", ""),
        ("p, 1_i64.into(), 2.0", "`i32: From<i64>` is not satisfied"),
        ("p, 1", "takes 3 arguments but 2"),
        ("p, 1, 2.0, 3", "takes 3 arguments but 4"),
        ("p, 1_i64, 2.0", "the kernel takes `i32` here, not `i64`"),
        ("p, 1, 2.0_f64", "the kernel takes `f32` here, not `f64`"),
        ("p.cast::<i32>(), 1, 2.0", "takes `*mut f32` here, not `*mut i32`"),
        ("p.cast_const(), 1, 2.0", "takes `*mut f32` here, not `*const f32`"),
        ("&mut 0.0_f32, 1, 2.0", "takes `*mut f32` here, not `&mut f32`"),
    ] {
        for code in [
            format!("launch!(k<<<1, 1>>>({arguments}))"),
            format!("kernel_params!(k({arguments})).len()"),
        ] {
            let outcome = check(&code);
            assert!(
                outcome.success == error.is_empty() && outcome.stderr.contains(error),
                "{code}: {}",
                outcome.stderr
            );
        }
    }

    // A parameter gives a variable its type, unless later code may choose between two.
    let reads = "unsafe extern \"C\" fn reads(_: *const f32, _: u64) {}";
    let outcome = check(&format!(
        "{reads} let (d, n) = ((p as _,), 1_u8.into()); launch!(reads<<<1, 1>>>(d.0, n)); \
         launch!(k<<<1, 1>>>(d.0, 1, 2.0)); launch!(reads<<<1, 1>>>(&0.0_f32 as _, n))"
    ));
    assert!(outcome.success, "{}", outcome.stderr);

    for (code, error) in [
        (
            "let args = { let n = 1; kernel_params!(k(p, n, 2.0)) }; args",
            "`n` does not live long enough",
        ),
        ("let args = kernel_params!(k(p, i32::pow(2, 3), 2.0)); args", "temporary value dropped"),
        (
            "let mut n = 1; let args = kernel_params!(k(p, n, 2.0)); n = 2; args",
            "cannot assign to `n`",
        ),
        (
            "#[deny(dangling_pointers_from_temporaries)] { let a = kernel_params!(k(p, 1, 2.0)).as_mut_ptr(); a }",
            "dangling",
        ),
        ("#[deny(unused_must_use)] { launch!(k<<<1, 1>>>(p, 1, 2.0)); }", "unused"),
        ("#[deny(unused_must_use)] { cudaDeviceSynchronize(); }", "unused `cudaError`"),
        (
            "fn safe() -> cudaError_t { launch!(k<<<1, 1>>>(std::ptr::null_mut(), 1, 2.0)) }",
            "requires unsafe",
        ),
        ("launch!(k<<<1, 1>>>(p, 1_i64, 2.0))", "-^^^^^-"),
        ("launch!(k<<<1.5, 1>>>(p, 1, 2.0))", "a grid or a block is"),
        ("launch!(k<<<1>>>(p, 1, 2.0))", "write `launch!(kernel<<<grid, block>>>"),
        ("cudaCreateChannelDescOf::<float3>()", "Texel"),
    ] {
        let outcome = check(code);
        assert!(!outcome.success && outcome.stderr.contains(error), "{code}: {}", outcome.stderr);
    }
}
