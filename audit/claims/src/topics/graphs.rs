//! A graph's structure, and instantiating and launching it.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { a_graph_runs_at_each_launch: Documented(manual: GRAPHS);
        "A graph is instantiated once, and can then be launched any number of times. Each launch is queued in its stream like other work, and does the graph's work again."
        [cudaGraphInstantiate, cudaGraphLaunch] {
        let (s, d) = (stream(), device(INT));
        let (exec, gate) = (instantiate(graph_of(&kernel_node(add, d, 1)).0), Gate::close(s));
        ok!(launch!(store<<<1, 1, 0, s>>>(d, 10)));
        returns!(gate, cudaGraphLaunch(exec, s));
        returns!(gate, cudaGraphLaunch(exec, s));
        gate.open();
        expect!(read(d) => 12);
    }},
    claim! { spare_entries_are_nulled: Documented(api: cudaGraphGetNodes);
        "With room for more nodes than there are, `cudaGraphGetNodes` corrects the count and nulls the rest."
        [cudaGraphGetNodes] {
        let (g, node) = graph_of(&kernel_node(store, null_mut(), 1));
        let (mut nodes, mut room) = ([node; 4], 4);
        ok!(cudaGraphGetNodes(g, nodes.as_mut_ptr(), &mut room));
        expect!((room, nodes.map(|node| node.is_null())) => (1, [false, true, true, true]));
    }},
    claim! { an_array_with_no_room_is_refused: Documented(api: cudaGraphGetNodes);
        "The count of nodes is an input too: it says how many entries to fill. Only observed: an array with a count of 0 is an invalid value."
        [cudaGraphGetNodes] {
        let (g, mut node) = graph_of(&kernel_node(store, null_mut(), 1));
        expect!(cudaGraphGetNodes(g, &mut node, &mut 0) => cudaErrorInvalidValue);
        expect!(cudaGraphGetNodes(g, &mut node, &mut 1) => cudaSuccess);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { an_edge_can_exist_once: Documented(api: cudaGraphAddDependencies, cudaGraphRemoveDependencies);
        "Adding an edge that exists is an error, and so is removing one that does not."
        [cudaGraphAddDependencies, cudaGraphRemoveDependencies] {
        let (g, [a, b, c]) = chain();
        expect!(cudaGraphAddDependencies(g, &a, &b, null(), 1) => cudaErrorInvalidValue);
        expect!(cudaGraphRemoveDependencies(g, &a, &c, null(), 1) => cudaErrorInvalidValue);
        ok!(cudaGraphRemoveDependencies(g, &a, &b, null(), 1));
        expect!(root_count(g) => 2);
        ok!(cudaGraphAddDependencies(g, &a, &b, null(), 1));
        expect!(root_count(g) => 1);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { cycles_are_found_late: Documented(api: cudaGraphInstantiateWithParams);
        "Instantiation checks a graph's structure. Only observed: an edge that closes a cycle is accepted, and only instantiation fails."
        [cudaGraphAddDependencies, cudaGraphInstantiateWithParams] {
        let ((g, [a, _, c]), mut params) = (chain(), cudaGraphInstantiateParams::default());
        expect!(cudaGraphInstantiateWithParams(&mut null_mut(), g, &mut params) => cudaSuccess);
        expect!(cudaGraphAddDependencies(g, &c, &a, null(), 1) => cudaSuccess);
        expect!(cudaGraphInstantiateWithParams(&mut null_mut(), g, &mut params) => cudaErrorInvalidValue);
        expect!(params.result_out => cudaGraphInstantiateInvalidStructure);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { dependencies_are_direct_ones: Observed;
        "A node's dependencies and dependents are its neighbours, not everything before and after it."
        [cudaGraphNodeGetDependencies, cudaGraphNodeGetDependentNodes, cudaGraphGetEdges] {
        let (g, [a, _, c]) = chain();
        expect!(get!(out => cudaGraphNodeGetDependencies(c, null_mut(), null_mut(), out)) => 1);
        expect!(get!(out => cudaGraphNodeGetDependentNodes(a, null_mut(), null_mut(), out)) => 1);
        expect!(get!(out => cudaGraphGetEdges(g, null_mut(), null_mut(), null_mut(), out)) => 2);
    }},
    claim! { destroying_a_node_cuts_the_chain: Documented(api: cudaGraphDestroyNode);
        "Destroying a node in the middle of a chain leaves its neighbours unordered."
        [cudaGraphDestroyNode, cudaGraphGetRootNodes, cudaGraphAddEmptyNode] {
        let (g, [_, b, _]) = chain();
        ok!(cudaGraphDestroyNode(b));
        expect!(root_count(g) => 2);
    }},
    claim! { dependencies_stay_in_their_graph: Documented(api: cudaGraphAddDependencies);
        "A node cannot depend on a node of another graph."
        [cudaGraphAddEmptyNode, cudaGraphCreate] {
        let (g, [first, ..]) = chain();
        expect!(cudaGraphAddEmptyNode(&mut null_mut(), graph(), &first, 1) => cudaErrorInvalidValue);
        expect!(cudaGraphAddEmptyNode(&mut null_mut(), g, &first, 1) => cudaSuccess);
    }},
    claim! { a_clone_is_independent: Documented(api: cudaGraphClone, cudaGraphNodeFindInClone);
        "A clone has nodes of its own, and knows nothing of nodes added to the original later."
        [cudaGraphClone, cudaGraphNodeFindInClone] {
        let (g, [a, ..]) = chain();
        let clone = get!(out => cudaGraphClone(out, g));
        let later = get!(out => cudaGraphAddEmptyNode(out, g, null(), 0));
        expect!(get!(out => cudaGraphNodeFindInClone(out, a, clone)) == a => false);
        expect!(cudaGraphNodeFindInClone(&mut null_mut(), later, clone) => cudaErrorInvalidValue);
    }},
    claim! { launches_of_one_graph_are_serial: Documented(api: cudaGraphLaunch), pitfall;
        "Launches of one executable graph run in turn, even in unrelated streams; a second instance can run meanwhile."
        [cudaGraphLaunch, cudaGraphInstantiate] {
        let (g, _) = graph_of(&kernel_node(add, device(INT), 1));
        let (exec, second, stuck, other) = (instantiate(g), instantiate(g), stream(), stream());
        let gate = Gate::close(stuck);
        returns!(gate, cudaGraphLaunch(exec, stuck));
        ok!(cudaGraphLaunch(second, other));
        returns!(gate, cudaStreamSynchronize(other));
        ok!(cudaGraphLaunch(exec, other));
        blocks!(gate, cudaStreamSynchronize(other));
    }},
    claim! { upload_runs_nothing: Documented(api: cudaGraphUpload);
        "Uploading a graph does not run it."
        [cudaGraphUpload] {
        let d = device(INT);
        let exec = instantiate(graph_of(&kernel_node(add, d, 1)).0);
        ok!(cudaGraphUpload(exec, LEGACY));
        expect!([read(d), result_of(exec, d)] => [0, 1]);
    }},
    claim! { the_upload_flag_is_special: Documented(types: cudaGraphInstantiateFlagUpload; api: cudaGraphExecGetFlags);
        "The upload flag works only with `cudaGraphInstantiateWithParams`, and is not reported back."
        [cudaGraphInstantiateWithFlags, cudaGraphInstantiateWithParams, cudaGraphExecGetFlags] {
        let (g, _) = chain();
        let [flags, other] = [cudaGraphInstantiateFlagUpload, cudaGraphInstantiateFlagAutoFreeOnLaunch].map(|flag| flag.0 as u64);
        expect!(cudaGraphInstantiateWithFlags(&mut null_mut(), g, flags) => cudaErrorInvalidValue);
        expect!(cudaGraphInstantiateWithFlags(&mut null_mut(), g, 0) => cudaSuccess);
        let mut params = cudaGraphInstantiateParams { flags: flags | other, uploadStream: stream(), ..Default::default() };
        let exec = get!(out => cudaGraphInstantiateWithParams(out, g, &mut params));
        expect!(get!(out => cudaGraphExecGetFlags(exec, out)) => other);
    }},
    claim! { the_priority_flag_is_not_reported: Contradicts(api: cudaGraphExecGetFlags);
        "An executable graph reports the auto-free flag that it was made with, but not the flag for node priorities."
        [cudaGraphExecGetFlags] {
        let flags = [cudaGraphInstantiateFlagAutoFreeOnLaunch, cudaGraphInstantiateFlagUseNodePriority].map(|flag| flag.0 as u64);
        let execs = flags.map(|flags| get!(out => cudaGraphInstantiateWithFlags(out, chain().0, flags)));
        expect!(execs.map(|exec| get!(out => cudaGraphExecGetFlags(exec, out))) => [flags[0], 0]);
    }},
    claim! { an_unwritable_dot_file_is_an_os_error: Documented(api: cudaGraphDebugDotPrint);
        "`cudaGraphDebugDotPrint` writes a DOT file, and can fail with an operating system error. Only observed: it creates no folders, and a bad path gives that error."
        [cudaGraphDebugDotPrint] {
        let folder = folder();
        let file = folder.path().join("new/graph.dot");
        let path = std::ffi::CString::new(file.as_os_str().as_encoded_bytes()).expect("a path");
        expect!(cudaGraphDebugDotPrint(chain().0, path.as_ptr(), 0) => cudaErrorOperatingSystem);
        std::fs::create_dir(folder.path().join("new")).expect("a new folder");
        ok!(cudaGraphDebugDotPrint(chain().0, path.as_ptr(), 0));
        expect!(std::fs::read_to_string(file).unwrap_or_default().matches("->").count() => 2);
    }},
];

/// Three empty nodes, each after the one before.
fn chain() -> (cudaGraph_t, [cudaGraphNode_t; 3]) {
    let g = graph();
    // SAFETY: the graph and each dependency are live.
    unsafe {
        let a = get!(out => cudaGraphAddEmptyNode(out, g, null(), 0));
        let b = get!(out => cudaGraphAddEmptyNode(out, g, &a, 1));
        (g, [a, b, get!(out => cudaGraphAddEmptyNode(out, g, &b, 1))])
    }
}
