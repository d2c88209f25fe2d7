//! How `audit diff` judges a port by further runs of the original.

use crate::assert_prints;
use crate::made_up::{PORT, Run, both, floats, several};

/// Compares three runs of the original with the port.
fn measured(make: impl Fn(Run, u32) -> Run) -> (i32, String) {
    several(4, &[], make)
}

/// The number, moved by this many units in its last place.
fn moved(number: f32, places: u32) -> f32 {
    f32::from_bits(number.to_bits() + places)
}

/// A result that is a little different in each run.
fn noisy(run: Run, index: u32) -> Run {
    run.launch("float*", "device#1").fetch(&floats(&[moved(10.8, 3 * index), moved(0.5, index)]))
}

#[test]
fn noise_passes_and_is_shown_beside_the_originals_own() {
    let words = ["Within the original's noise: 1 difference", "2.9e-6", "3 runs are 8.6e-6 apart"];
    assert_prints(measured(noisy), 0, &words);
    let (code, report) = several(2, &[], noisy);
    assert!(!report.contains("--tolerance"), "{report}");
    assert_prints((code, report), 1, &["run only once"]);
}

#[test]
fn each_piece_is_judged_by_its_own_spread() {
    let report = measured(|run, index| {
        let small = if index == PORT { 1.001e-9 } else { moved(1e-9, index) };
        noisy(run, index).fetch(&floats(&[small]))
    });
    assert_prints(report, 1, &["1e-9 in A, and 1.001e-9 in B", "own 3 runs are at most 3.3e-16"]);
}

#[test]
fn a_small_element_is_not_lost_among_large_ones() {
    let make = |run: Run, index: u32| {
        let last = if index == PORT { -1.0 } else { 1.0 };
        let [a, b, c] = [1e7, 2e7, 3e7].map(|number| moved(number, index % 2));
        run.launch("float*", "device#1").fetch(&floats(&[a, b, c, last]))
    };
    for flags in [&[][..], &["--tolerance=1e-5"]] {
        assert_prints(several(4, flags, make), 1, &["1 of 4 floats", "1.0 in A, and -1.0 in B"]);
    }
}

#[test]
fn a_wrong_call_to_a_library_fails_at_that_call_whatever_the_noise() {
    let gemm = |port: &'static str| {
        move |run: Run, index: u32| {
            // The last word has the lower half of an address on the host.
            let own = if index == PORT { port } else { "device#2, 0x3f800000" };
            let launch =
                format!("cuLaunchKernel(f=\"gemm\", kernelParams=[{own}, {:#010x}])", index << 12);
            noisy(run.call(&format!("cublasSgemm_v2: {launch}")), index)
        }
    };
    assert_prints(measured(gemm("device#2, 0x3f800000")), 0, &["No difference"]);
    assert_prints(several(4, &["--ignore-data"], gemm("device#2, 0x3f800000")), 0, &[]);
    let words = ["after 2 equal calls", "cublasSgemm_v2 made this call"];
    for flags in [&[][..], &["--tolerance=1e-3"]] {
        assert_prints(several(4, flags, gemm("device#2+16, 0x3f800000")), 1, &words);
        let alpha = several(4, flags, gemm("device#2, 0x3f000000"));
        assert_prints(alpha, 1, &[words[1], "(1.0 as a float) in A", "(0.5 as a float) in B"]);
    }
}

#[test]
fn noise_is_recognised_in_memory_that_only_a_library_uses() {
    let singles = |port: f32| {
        measured(move |run, index| {
            let last = if index == PORT { port } else { 7.0 };
            run.fetch(&floats(&[moved(3.0, index), moved(5.0, 2 * index), 0.0, last]))
        })
    };
    assert_prints(singles(7.0), 0, &["Within the original's noise"]);
    assert_prints(singles(7.1), 1, &["7.0 in A, and 7.1 in B"]);
    let doubles = |port: f64| {
        measured(move |run, index| {
            let sum = if index == PORT { port } else { 0.1 } + f64::from(index) * 1e-16;
            run.fetch(&sum.to_le_bytes())
        })
    };
    assert_prints(doubles(0.1), 0, &["Within the original's noise"]);
    assert_prints(doubles(0.100001), 1, &["1 of 1 doubles differs"]);
    let counts = measured(|run, index| run.fetch(&[index as u8 + 1, 0, 0, 0, 0, 0, 0, 0]));
    assert_prints(counts, 2, &["differs from itself", "nvcc -g"]);
}

#[test]
fn an_argument_that_comes_from_noisy_results_is_judged_as_data_is() {
    let scaled = |port: f32| {
        measured(move |run, index| {
            let scale = if index == PORT { port } else { moved(2.0, 5 * index) };
            noisy(run, index).launch("float", &format!("{scale:?}"))
        })
    };
    assert_prints(scaled(moved(2.0, 40)), 0, &["noise: 2 differences"]);
    assert_prints(scaled(2.001), 1, &["`args[0]` is 2.0 in A, and 2.001 in B", "at most 3.6e-6"]);
    let before_results = measured(|run, index| {
        noisy(run.launch("float", if index == PORT { "2.0000002" } else { "2.0" }), index)
    });
    assert_prints(before_results, 1, &["own 3 runs agree there"]);
}

#[test]
fn an_original_that_differs_from_itself_cannot_be_judged() {
    let words = ["differs from itself, after 2 equal calls", "from that call on", "help:"];
    let seeded = measured(|run, index| run.launch("int", &index.to_string()));
    assert_prints(
        seeded,
        2,
        &[&words[..], &["`args[0]` is 0 in one run, and 2 in another."]].concat(),
    );
    let random = |run: Run, index: u32| {
        run.upload(&floats(&[index as f32, 1.0])).launch("float*", "device#1")
    };
    assert_prints(measured(random), 2, &["In the input to device#1, index 0 is 0.0 in one run"]);
    assert_prints(several(4, &["--ignore-data"], random), 0, &["No difference"]);
    let unordered = measured(|run, index| {
        let values = if index % 3 == 0 { [1, 2] } else { [2, 1] }.map(i32::to_le_bytes);
        run.launch("int*", "device#1").fetch(values.as_flattened())
    });
    assert_prints(unordered, 2, &["In the result from device#1, index 0 is 1 in one run, and 2"]);
    let longer = measured(|run, index| (0..index).fold(run, |run, _| run.launch("", "")));
    assert_prints(longer, 2, &["One run ends here"]);
}

#[test]
fn a_mistake_before_the_variation_still_counts() {
    let report = measured(|run, index| {
        run.launch("int", if index == PORT { "1" } else { "2" }).launch("int", &index.to_string())
    });
    assert_prints(report, 1, &["`args[0]` is 2 in A, and 1 in B"]);
}

#[test]
fn noise_cannot_be_measured_without_the_bytes() {
    let report = measured(|run, index| noisy(run, index).forget_bytes());
    assert_prints(report, 2, &["was not kept", "raise --data-budget"]);
}

#[test]
fn programs_that_fail_alike_are_not_the_same() {
    let crashed = both(&[], |run, _| run.launch("", "").end("signal 11"));
    assert_prints(crashed, 2, &["both programs ended with signal 11"]);
    let refused = "1 cudaLaunchKernel(func=\"k()\") = cudaErrorNoKernelImageForDevice";
    for failed in [both(&[], |run, _| run.end("exit 1")), both(&[], |run, _| run.line(refused))] {
        assert_prints(failed, 2, &["failed before any launch succeeded"]);
    }
    assert_prints(both(&[], |run, _| run.launch("", "").end("exit 1")), 0, &["No difference"]);
}

fn printing(count: u32, lines: impl Fn(u32) -> String) -> (i32, String) {
    several(count, &[], |run, index| {
        let name = if index == PORT { "target/debug/port" } else { "./main" };
        run.line(&format!("program(path=\"{name}\")")).print(&lines(index).replace("NAME", name))
    })
}

#[test]
fn the_output_counts_but_for_times_and_paths() {
    let timed = |index| {
        format!("NAME: main loop took {index}.5 ms\n\nTotal time:   {index}\nGB/s = {index}")
    };
    assert_prints(printing(2, timed), 0, &["Output: 3 lines alike"]);
    let wrong = |index| format!("step 1\nloss {} (2 ms)", if index == PORT { 43.3 } else { 10.8 });
    let words = ["after 1 line alike", "- A: loss 10.8 (2 ms)\n+ B: loss 43.3 (2 ms)"];
    assert_prints(printing(4, wrong), 1, &words);
    let ignored = both(&["--ignore-output"], |run, is_port| run.print(&is_port.to_string()));
    assert_prints(ignored, 0, &["because of --ignore-output"]);
    let shorter = |index| if index == PORT { "a" } else { "a\nb" }.to_owned();
    assert_prints(printing(2, shorter), 1, &["+ B: (no more lines)"]);
}

#[test]
fn printed_numbers_are_judged_by_their_spread() {
    let loss = |port: &'static str| {
        move |index: u32| format!("loss {}", ["10.81", port, "10.82", "10.81"][index as usize])
    };
    assert_prints(printing(4, loss("10.83")), 0, &["1 number within the noise"]);
    assert_prints(printing(4, loss("10.90")), 1, &["+ B: loss 10.90"]);
    let polls = |index: u32| format!("{} polls", [5000, 90, 7000, 3000][index as usize]);
    assert_prints(printing(4, polls), 0, &["1 number that the original does not repeat"]);
    let winner = |index: u32| ["red", "green", "blue", "red"][index as usize].to_owned();
    assert_prints(printing(4, winner), 2, &["output differs from itself", "--ignore-output"]);
}

#[test]
fn lines_in_no_fixed_order_are_compared_as_a_set() {
    let blocks = |port: &'static str| {
        move |index: u32| {
            ["1 10\n2 20", port, "2 20\n1 10", "1 10\n2 20"][index as usize].to_owned()
        }
    };
    assert_prints(printing(4, blocks("2 20\n1 10")), 0, &["Output: 2 lines"]);
    assert_prints(
        printing(4, blocks("2 21\n1 10")),
        1,
        &["no fixed order", "- A: 2 20\n+ B: 2 21"],
    );
}

#[test]
fn lines_in_no_fixed_order_may_have_noise_too() {
    let blocks = |ports_count: u32| {
        move |index: u32| {
            let count = if index == PORT { ports_count } else { 40 };
            let first = format!("sum 1.0000{} block 1 count {count}", 50 + index);
            let second = format!("sum 1.0000{} block 2 count 70", 53 - index);
            if index == 2 { format!("{second}\n{first}") } else { format!("{first}\n{second}") }
        }
    };
    assert_prints(printing(4, blocks(40)), 0, &["2 numbers within the noise"]);
    assert_prints(printing(4, blocks(999)), 1, &["no fixed order", "block 1 count 999"]);
}

#[test]
fn a_time_or_a_wide_spread_excuses_no_gross_error() {
    for lines in [
        ["loss 10.812345 (took 2 ms)", "loss 43.3 (took 2 ms)", "loss 10.812346 (took 3 ms)"],
        ["max error 1.2e-7", "max error 43.3", "max error 2.4e-7"],
        ["t 0: 0\nt 1: 1\n90 polls", "t 0: 77\nt 1: 88\n95 polls", "t 1: 1\nt 0: 0\n500 polls"],
    ] {
        assert_prints(
            printing(3, |index| lines[index as usize].to_owned()),
            1,
            &["output differs"],
        );
    }
    let shuffled = ["[NAME]\na\nb\n10.81", "[NAME]\nb\na\n10.82", "[NAME]\nb\na\n10.82"];
    assert_prints(printing(3, |index| shuffled[index as usize].to_owned()), 0, &["4 lines"]);
    assert_prints(printing(2, |index| format!("{} {index}", "* ".repeat(100_000))), 1, &[]);
}

#[test]
fn untyped_integers_are_not_taken_for_noise_or_for_addresses() {
    for [right, wrong] in [[-1_i32, -7], [0x4040_4040, 0x4040_4043], [0, 900]] {
        let report = measured(|run, index| {
            let value = if index == PORT { wrong } else { right };
            noisy(run, index).launch("void*", "device#2").data_in(
                "device#2",
                "result",
                &value.to_le_bytes().repeat(3),
                "",
            )
        });
        assert_prints(report, 1, &["words of unknown type"]);
    }
    let pair = measured(|run, index| {
        run.launch("Pair", if index == PORT { "0x00007d0000000005" } else { "0x0000753000000005" })
    });
    assert_prints(pair, 1, &["no known type"]);
    let random = measured(|run, index| run.upload(&[index as u8; 64]));
    assert_prints(random, 2, &["differs from itself"]);
}

#[test]
fn a_sum_that_cancels_may_agree_in_the_originals_runs_by_chance() {
    let report = measured(|run, index| {
        let by_chance = if index == PORT { 1e-7 } else { 0.0 };
        run.launch("float*", "device#1").fetch(&floats(&[
            moved(1.0, index),
            index as f32 * 1e-7,
            by_chance,
        ]))
    });
    assert_prints(report, 0, &["Within the original's noise"]);
}
