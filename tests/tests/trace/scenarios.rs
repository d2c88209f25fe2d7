//! The programs in `cuda/trace/`, each against its variant.

use crate::assert_has;
use crate::common::trace::{Trace, compare};

const MISTAKES: &str = concat!(env!("OUT_DIR"), "/mistakes_c");
const FAITHFUL: &str = concat!(env!("OUT_DIR"), "/faithful_c");
const WAITS: &str = concat!(env!("OUT_DIR"), "/waits_c");

pub const TESTS: &[(&str, fn())] = tests![
    other_input_is_found_on_every_route,
    a_result_is_read_after_every_kind_of_wait,
    mistakes_in_the_calls_are_named,
    what_has_no_effect_passes,
    atomics_pass_and_hide_nothing,
    memory_for_the_gpu_only_is_not_read,
    a_refused_launch_is_explained_and_the_log_is_the_programs_own,
];

/// A scenario's name, and words that its report must have.
pub type Case<'a> = (&'a str, &'a [&'a str]);

/// Each scenario must equal a second run of itself, and give `code` against its variant.
pub fn check(program: &str, code: i32, cases: &[Case]) {
    let check = |&(scenario, words): &Case| {
        let trace = |arguments: &[&str]| {
            let trace = Trace::of(program, arguments);
            assert!(trace.output.status.success(), "{scenario}: {:?}", trace.output);
            trace
        };
        let original = trace(&[scenario]);
        let (found, report) = original.diff(&trace(&[scenario, "other"]));
        let has_words = words.iter().all(|word| report.contains(word));
        assert!(
            found == code && has_words && !report.contains("No result differs"),
            "{scenario} gave {found}, and needs {words:?}:\n{report}"
        );
        let (found, report) = original.diff(&trace(&[scenario]));
        assert!(found == 0 && !report.contains("Not compared"), "{scenario} twice:\n{report}");
    };
    // Starting CUDA takes most of the time.
    std::thread::scope(|scope| {
        for case in cases {
            scope.spawn(move || check(case));
        }
    });
}

fn other_input_is_found_on_every_route() {
    const FLOAT: &str =
        "1 of 256 floats differs. The first is at index 10: 10.0 in A, and -1.0 in B.";
    let graph = &[FLOAT, "cudaGraphLaunch(", "input to device#1"];
    check(
        MISTAKES,
        1,
        &[
            ("managed", &[FLOAT, "input to managed#", "mistakes.cu:"]),
            ("mapped", &[FLOAT, "input to pinned#1"]),
            ("registered", &[FLOAT, "input to pinned#1"]),
            ("host_pool", &[FLOAT, "input to pinned#1"]),
            ("managed_variable", &["input to \"samples\"", "10.0 in A, and -1.0 in B"]),
            ("managed_second_round", &["input to managed#", "20.0 in A, and 21.0 in B"]),
            ("managed_through_table", &[FLOAT, "input to managed#"]),
            ("captured_copy", graph),
            ("child_graph", graph),
            ("updated_graph", &[FLOAT, "cudaGraphLaunch(", "input to device#2"]),
            ("added_copy", graph),
            ("changed_copy", graph),
            ("pipeline", &[FLOAT, "input to device#1+2048"]),
            ("filled_by_host_function", &[FLOAT, "input to device#1"]),
            ("rows", &[FLOAT, "cudaMemcpy2D("]),
            ("array", &["input to array#1", "no known type"]),
            ("batch", &[FLOAT, "input to device#1+1024"]),
        ],
    );
}

fn mistakes_in_the_calls_are_named() {
    check(
        MISTAKES,
        1,
        &[
            ("constants", &["`symbol` is \"gain\" in A, and \"bias\" in B."]),
            ("table", &["2 of 2 pointers differ"]),
            ("managed_result", &["`args[1]` is 1.0 in A, and 2.0 in B."]),
            ("driver_api", &["cuLaunchKernel(f=\"set\"", "`extra[1]` is 1.0 in A"]),
        ],
    );
    let [right, wrong] = [&["padding_then_wrong"][..], &["padding_then_wrong", "other"]]
        .map(|it| Trace::of(FAITHFUL, it));
    let (code, report) = right.diff(&wrong);
    assert!(code == 1 && report.contains("`args[0].count` is 256 in A, and 255 in B."), "{report}");
}

fn what_has_no_effect_passes() {
    let same = &["No difference"];
    check(
        FAITHFUL,
        0,
        &[
            ("padding", same),
            ("empty_tag", same),
            ("uploaded_structs", same),
            ("ints_like_pointers", &["1 input of 262144 bytes"]),
            ("spellings", same),
        ],
    );
}

fn atomics_pass_and_hide_nothing() {
    let (code, report) = compare(FAITHFUL, FAITHFUL, &["atomics"], &[]);
    assert!(code == 0 && report.contains("Within the original's noise: 1 diff"), "{report}");

    let right = Trace::of(FAITHFUL, &["atomics_then_wrong"]);
    let (code, report) = right.diff(&Trace::of(FAITHFUL, &["atomics_then_wrong", "other"]));
    assert!(code == 1 && report.contains("`blockDim.x` is 256 in A, and 255"), "{report}");
}

fn memory_for_the_gpu_only_is_not_read() {
    let trace = Trace::of(MISTAKES, &["memory_for_gpu_only"]);
    assert!(trace.output.status.success(), "{:?}", trace.output);
    assert_has(
        &trace.diff(&trace).1,
        &["Not compared: 1 piece of data that the host may not read"],
    );
}

fn a_refused_launch_is_explained_and_the_log_is_the_programs_own() {
    let trace = Trace::of(MISTAKES, &["too_much_shared_memory"]);
    let first = trace.text.lines().find(|line| line.starts_with("#   claim "));
    assert_has(first.unwrap(), &["large_shared_memory_is_opt_in"]);
    let log = String::from_utf8_lossy(&trace.output.stdout);
    assert!(cuda_sys::CUDART_VERSION < 12090 || log.contains("shared memory"), "{log}");
    assert!(!log.contains("cuKernelGet") && !log.contains("cuFuncGet"), "{log}");
}

fn a_result_is_read_after_every_kind_of_wait() {
    let scenarios = "free_after_copy free_after_kernel free_host_after_copy free_host_after_kernel \
        fill_pinned fill_managed unregister between_host_buffers copy_into_managed free_without_wait \
        graphs_last_event graphs_inner_event graph_waits_for_event signal_after_copy signal_after_kernel";
    // The input differs. The report would say so if no result did, or if one was not read.
    let names = scenarios.split(' ').chain(["host_function_clears"]);
    let cases = Vec::from_iter(names.map(|name| (name, &["differ in the input"][..])));
    check(WAITS, 1, &cases);

    let trace = Trace::of(WAITS, &["host_node_clears"]);
    assert_has(&trace.diff(&trace).1, &["Not compared: what 1 buffer held before a host function"]);
}
