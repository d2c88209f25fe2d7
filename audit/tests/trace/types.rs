//! How `audit diff` uses the types that debug information has given a trace.

use crate::assert_prints;
use crate::made_up::{PORT, Run, both, floats, several};

const VIEW: &str = "{24 values@0 * f32 count@8 i32 rate@16 f32 }";

/// A launch with a struct whose padding differs. Only the port has debug information.
fn with_view(run: Run, is_port: bool, rate: f32) -> Run {
    let (padding, rate) = (if is_port { 0xa5a5 } else { 0 }, rate.to_bits());
    let run = if is_port { run.declare("View", VIEW) } else { run };
    run.launch("View", &format!("{{device#1, 0x{padding:08x}00000007, 0x{padding:08x}{rate:08x}}}"))
}

#[test]
fn padding_never_counts() {
    let alone = both(&[], |run, is_port| with_view(run, is_port, 0.2));
    assert_prints(alone, 0, &["No difference"]);
    let timed = both(&[], |run, is_port| with_view(run.fetch(&[1]), is_port, 0.2));
    assert_prints(timed, 0, &["No difference"]);
}

#[test]
fn a_field_is_named_and_no_result_clears_it() {
    let (code, report) = both(&[], |run, is_port| {
        with_view(run, is_port, if is_port { 0.2 } else { 0.02 }).fetch(&[1])
    });
    assert_eq!(report.matches("difference, after").count(), 1, "{report}");
    assert_prints((code, report), 1, &["`args[0].rate` is 0.02 in A, and 0.2 in B."]);
}

#[test]
fn swapped_components_are_found_in_a_noisy_program() {
    let report = several(4, &[], |run, index| {
        let [z, w] =
            if index == PORT { [1.0001_f32, 1.0] } else { [1.0, 1.0001] }.map(f32::to_bits);
        let run = run.declare("float4, float*", "{16 x@0 f32 y@4 f32 z@8 f32 w@12 f32 } * f32");
        let run =
            run.launch("float4, float*", &format!("{{0x{:016x}, 0x{w:08x}{z:08x}}}, device#1", 0));
        run.fetch(&floats(&[1.0 + index as f32 * 1e-7]))
    });
    assert_prints(report, 1, &["`args[0].z` is 1.0 in A, and 1.0001 in B."]);
}

#[test]
fn memory_behind_a_struct_has_its_type() {
    let make = |run: Run, is_port: bool| {
        with_view(run, is_port, 0.2).fetch(&floats(&[1.0, if is_port { 1.000001 } else { 1.0 }]))
    };
    assert_prints(both(&[], make), 1, &["1 of 2 floats differs"]);
    assert_prints(both(&["--tolerance=1e-5"], make), 0, &["Tolerated: 1"]);
}

#[test]
fn an_upload_of_structs_is_compared_by_its_fields() {
    let uploaded = |weight: f32| {
        both(&[], move |run, is_port| {
            let (junk, weight) = if is_port { (0xa5, weight) } else { (0, 2.0) };
            let item = [&[1, junk, junk, junk], &floats(&[weight])[..], &[junk + 1; 8]].concat();
            let run = run.declare("Item*", "* {16 flag@0 u8 weight@4 f32 label@8 * i8 }");
            run.upload(&[&[0; 16], &item[..]].concat()).launch("Item*", "device#1")
        })
    };
    assert_prints(uploaded(2.0), 0, &["No difference"]);
    assert_prints(uploaded(3.0), 1, &["The first is at `[1].weight`: 2.0 in A, and 3.0 in B."]);
}

#[test]
fn a_variable_has_its_type_and_gives_one_to_what_it_points_to() {
    let variable = "variable(name=\"state\", types=\"{16 steps@0 i32 sums@8 * f64 }\")";
    let table = ", pointers={offsets=1, order=1, into=[{name=device#1, address=0x5000, size=64}]}";
    let pointed_to = both(&[], |run, is_port| {
        let run = run.line(variable).call("cudaMemcpyToSymbol(symbol=\"state\", offset=8)");
        let run = run.data_in("\"state\"", "input", &0x5000_u64.to_le_bytes(), table);
        run.fetch(&f64::from(u8::from(is_port)).to_le_bytes())
    });
    assert_prints(pointed_to, 1, &["1 of 1 doubles differs"]);
    let own = both(&[], |run, is_port| {
        let run = run.line(variable).call("cudaMemcpyToSymbol(symbol=\"state\", offset=0)");
        run.data_in("\"state\"", "input", &[u8::from(is_port), 0, 0, 0], "")
    });
    assert_prints(own, 1, &["`[0].steps`: 0 in A, and 1 in B"]);
}

#[test]
fn a_pointer_to_the_device_counts_wherever_it_stands() {
    let report = both(&[], |run, is_port| {
        run.launch("View", &format!("{{0x00, device#{}}}", 1 + u8::from(is_port))).fetch(&[1])
    });
    assert_prints(report, 1, &["`args[0]` at byte 8 is device#1 in A, and device#2 in B."]);
}

#[test]
fn damaged_types_are_refused() {
    assert_prints(both(&[], |run, _| run.declare("View", "{0 }")), 2, &["damaged at line 4"]);
}
