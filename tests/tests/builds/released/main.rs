use std::ffi::{c_ulong, c_void};
use std::marker::PhantomData;
use std::ptr::null_mut;

use cuda_sys::*;

include!(concat!(env!("OUT_DIR"), "/k.rs"));

// These would clash with generated ones.
impl Default for Edge {
    fn default() -> Self {
        Self::None
    }
}
impl PartialEq for Base {
    fn eq(&self, other: &Self) -> bool {
        self.x == other.x
    }
}
impl From<u16> for __half {
    fn from(__x: u16) -> Self {
        Self { __x }
    }
}

extern "C" fn double(base: Base) -> i32 {
    2 * base.x
}

unsafe extern "C" {
    #[link_name = "plain"]
    fn by_own_name();
}

fn first<T: Copy>(pair: Pair<T>) -> T {
    pair.a
}

fn main() {
    let _: (u32, i32, u64, f64, u8, &[u8; 3]) = (TILE, BELOW, LARGE, RATE, LETTER, TITLE);
    let _: (usize, &[u8; 6], u32, u32, i32, i32) = (LENGTH, ARRAY, First, Inner.0, ns_K, Outer_S);
    assert_eq!((Edge::type_, Edge::default().0, (Level::Low | Level::High).0), (Edge(1), 0_u8, 3_u32));

    let outer = Outer {
        in_: Outer_In { a: 1 },
        __bindgen_anon_1: Outer__bindgen_ty_1 { u: 2 },
        named: Outer__bindgen_ty_2 { p: 3 },
    };
    let mut bits = Bits { _bitfield_1: Bits::new_bitfield_1(5, 3), ..Default::default() };
    bits.set_b(7);
    assert_eq!((bits.a(), bits.b(), outer.named.p, Private { p: 4 }.p), (5, 7, 3, 4));
    let base = Derived { _base: Base { x: 1 }, z: 0 }._base;
    let pair: Floats = Pair { a: 1.0, b: 2.0, _phantom_0: PhantomData };
    assert_eq!(first(pair), 1.0);

    let _: *mut [i32; 2] = table();
    let _: unsafe extern "C" fn(*mut f32, c_ulong, Pair<f32>) = fill_f32;
    let _ = kernel_params!(plain(pair, 1_usize, cudaStreamPerThread, make_float4(0., 0., 0., 0.)));
    assert_eq!(std::hint::black_box(plain as *const c_void), std::hint::black_box(by_own_name as *const c_void));
    unsafe {
        assert!(Tail::default().data.as_slice(0).is_empty());
        assert_eq!((ns_f(0), ns_f1(0.0), count(4, 1.0)), (1, 2, 4));
        assert_eq!(call(Some(double), &base, base, [0.0, 4.0].as_ptr(), null_mut(), &mut half::from(0)), 7);
    }
    println!("fine");
}
