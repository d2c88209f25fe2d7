//! Launches, symbols and the inline functions, used as a porter would use them.

#[macro_use]
#[path = "../common/mod.rs"]
mod common;

mod inline;
mod launches;
mod linking;
mod listed;

use inline::*;
use launches::*;
use linking::*;
use listed::*;

mod fixtures {
    include!(concat!(env!("OUT_DIR"), "/fixtures.rs"));
}

fn main() -> std::process::ExitCode {
    if std::env::args().any(|arg| arg == START_ONLY) {
        return report_driver_search();
    }
    common::run(
        tests![
            constructors_match_the_real_ones,
            channel_descriptors_match_the_real_ones,
            cuda_does_not_start_before_main
        ],
        tests![
            occupancy_matches_the_real_templates,
            a_kernel_without_arguments_runs,
            twenty_mixed_scalars_and_temporaries_arrive,
            over_aligned_structs_arrive,
            each_form_of_configuration_arrives,
            sizes_of_any_integer_type_arrive_and_never_wrap,
            a_failed_launch_returns_its_status,
            templates_mangled_names_and_constant_memory_work,
            kernel_params_serves_graphs_and_extended_and_cooperative_launches,
            each_launch_macro_uses_its_own_default_stream,
            a_librarys_relocatable_kernel_writes_a_managed_variable,
            a_cdylibs_kernel_runs,
            what_a_header_and_an_instance_give_of_a_file_runs,
        ],
    )
}
