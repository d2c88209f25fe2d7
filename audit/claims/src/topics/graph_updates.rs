//! Each way to change an executable graph, and its limits.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { setting_the_node_misses_the_instance: Documented(manual: GRAPHS), surprising;
        "An executable graph is a snapshot, so `cudaGraphKernelNodeSetParams` after instantiation succeeds and does not change it."
        [cudaGraphKernelNodeSetParams] {
        let (d, g, node, exec) = stores_1();
        ok!(cudaGraphKernelNodeSetParams(node, &kernel_node(store, d, 2)));
        expect!([result_of(exec, d), result_of(instantiate(g), d)] => [1, 2]);
    }},
    claim! { setting_the_instance_misses_the_node: Documented(api: cudaGraphExecKernelNodeSetParams);
        "`cudaGraphExecKernelNodeSetParams` changes the executable graph, and the node keeps its old value."
        [cudaGraphExecKernelNodeSetParams] {
        let (d, g, node, exec) = stores_1();
        ok!(cudaGraphExecKernelNodeSetParams(exec, node, &kernel_node(store, d, 2)));
        expect!([result_of(exec, d), result_of(instantiate(g), d)] => [2, 1]);
    }},
    claim! { setting_copies_the_arguments: Observed;
        "`cudaGraphExecKernelNodeSetParams` copies the arguments, so changing the variable later has no effect."
        [cudaGraphExecKernelNodeSetParams] {
        let (d, _, node, exec) = stores_1();
        let params = kernel_node(store, d, 2);
        ok!(cudaGraphExecKernelNodeSetParams(exec, node, &params));
        poke(*params.kernelParams.add(1), 3);
        expect!(result_of(exec, d) => 2);
    }},
    claim! { the_kernel_and_grid_may_change: Documented(api: cudaGraphExecKernelNodeSetParams);
        "An executable kernel node accepts another kernel and another grid."
        [cudaGraphExecKernelNodeSetParams] {
        let (d, _, node, exec) = stores_1();
        ok!(cudaGraphExecKernelNodeSetParams(exec, node, &cudaKernelNodeParams { gridDim: 3.into(), ..kernel_node(add, d, 2) }));
        expect!(result_of(exec, d) => 6);
    }},
    claim! { null_arguments_do_not_mean_unchanged: Observed;
        "Null `kernelParams` is refused: every update must give all the arguments."
        [cudaGraphExecKernelNodeSetParams] {
        let (d, _, node, exec) = stores_1();
        let params = cudaKernelNodeParams { kernelParams: null_mut(), ..kernel_node(store, d, 2) };
        expect!(cudaGraphExecKernelNodeSetParams(exec, node, &params) => cudaErrorInvalidValue);
        expect!(cudaGraphExecKernelNodeSetParams(exec, node, &kernel_node(store, d, 2)) => cudaSuccess);
    }},
    claim! { only_the_original_node_names_it: Documented(api: cudaGraphExecKernelNodeSetParams);
        "The node must be of the graph that was instantiated, so its twin in a clone will not do."
        [cudaGraphExecKernelNodeSetParams, cudaGraphClone] {
        let (d, g, node, exec) = stores_1();
        let clone = get!(out => cudaGraphClone(out, g));
        let twin = get!(out => cudaGraphNodeFindInClone(out, node, clone));
        expect!(cudaGraphExecKernelNodeSetParams(exec, twin, &kernel_node(store, d, 2)) => cudaErrorInvalidValue);
        expect!(cudaGraphExecKernelNodeSetParams(exec, node, &kernel_node(store, d, 2)) => cudaSuccess);
    }},
    claim! { queued_launches_keep_their_values: Documented(api: cudaGraphExecKernelNodeSetParams);
        "An update does not alter a launch that is already queued. Only observed: nor does it wait for it."
        [cudaGraphExecKernelNodeSetParams] {
        let (d, _, node, exec) = stores_1();
        let gate = Gate::close(LEGACY);
        ok!(cudaGraphLaunch(exec, LEGACY));
        returns!(gate, cudaGraphExecKernelNodeSetParams(exec, node, &kernel_node(store, d, 2)));
        gate.open();
        expect!([read(d), result_of(exec, d)] => [1, 2]);
    }},
    claim! { update_takes_any_graph_of_the_same_shape: Documented(api: cudaGraphExecUpdate);
        "`cudaGraphExecUpdate` takes the values of another graph of the same shape, another kernel included."
        [cudaGraphExecUpdate] {
        let (d, _, _, exec) = stores_1();
        let other = capture(|s| ok!(launch!(add<<<2, 1, 0, s>>>(d, 2))));
        expect!(update(exec, other) => (cudaSuccess, cudaGraphExecUpdateSuccess));
        expect!(result_of(exec, d) => 4);
    }},
    claim! { update_overwrites_node_updates: Documented(api: cudaGraphExecUpdate);
        "An update takes every node's values from the graph, so updating from the original undoes earlier changes to single nodes of the instance."
        [cudaGraphExecUpdate, cudaGraphExecKernelNodeSetParams] {
        let (d, g, node, exec) = stores_1();
        ok!(cudaGraphExecKernelNodeSetParams(exec, node, &kernel_node(store, d, 2)));
        expect!(update(exec, g) => (cudaSuccess, cudaGraphExecUpdateSuccess));
        expect!(result_of(exec, d) => 1);
    }},
    claim! { update_keeps_the_original_handles: Documented(api: cudaGraphExecKernelNodeSetParams), pitfall;
        "Single nodes are named by the handles of the graph that was instantiated, so also after an update from another graph."
        [cudaGraphExecUpdate, cudaGraphExecKernelNodeSetParams] {
        let (d, _, original, exec) = stores_1();
        let (other, newer) = graph_of(&kernel_node(store, d, 2));
        expect!(update(exec, other) => (cudaSuccess, cudaGraphExecUpdateSuccess));
        expect!(cudaGraphExecKernelNodeSetParams(exec, newer, &kernel_node(store, d, 3)) => cudaErrorInvalidValue);
        expect!(cudaGraphExecKernelNodeSetParams(exec, original, &kernel_node(store, d, 3)) => cudaSuccess);
    }},
    claim! { update_refuses_another_shape: Documented(api: cudaGraphExecUpdate);
        "An added node fails the update, and the executable graph stays as it was."
        [cudaGraphExecUpdate] {
        let (d, _, _, exec) = stores_1();
        let longer = capture(|s| (0..2).for_each(|_| ok!(launch!(store<<<1, 1, 0, s>>>(d, 2)))));
        expect!(update(exec, longer) => (cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdateErrorTopologyChanged));
        expect!(result_of(exec, d) => 1);
        expect!(update(exec, capture(|s| ok!(launch!(store<<<1, 1, 0, s>>>(d, 2))))).0 => cudaSuccess);
    }},
    claim! { update_refuses_another_node_type: Documented(api: cudaGraphExecUpdate);
        "A kernel node cannot be updated to a memset."
        [cudaGraphExecUpdate] {
        let (d, _, _, exec) = stores_1();
        let memset = capture(|s| ok!(cudaMemsetAsync(d, 0, INT, s)));
        expect!(update(exec, memset) => (cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdateErrorNodeTypeChanged));
        expect!(update(exec, capture(|s| ok!(launch!(store<<<1, 1, 0, s>>>(d, 2))))).0 => cudaSuccess);
    }},
    claim! { a_disabled_node_stays_disabled: Documented(manual: NODE_ENABLE);
        "A disabled node does nothing and stays so through an update, whose values apply once it is enabled."
        [cudaGraphNodeSetEnabled, cudaGraphNodeGetEnabled] {
        let (d, _, node, exec) = stores_1();
        ok!(cudaGraphNodeSetEnabled(exec, node, 0));
        ok!(cudaGraphExecKernelNodeSetParams(exec, node, &kernel_node(store, d, 2)));
        expect!(get!(out => cudaGraphNodeGetEnabled(exec, node, out)) => 0);
        expect!(result_of(exec, d) => 0);
        ok!(cudaGraphNodeSetEnabled(exec, node, 1));
        expect!(result_of(exec, d) => 2);
    }},
    claim! { a_host_node_can_change_but_not_be_disabled: Documented(api: cudaGraphExecHostNodeSetParams, cudaGraphNodeSetEnabled);
        "An executable host node takes new data, but cannot be disabled."
        [cudaGraphExecHostNodeSetParams, cudaGraphNodeSetEnabled] {
        let (g, runs) = (graph(), pageable(INT, 0));
        let params = cudaHostNodeParams { fn_: Some(count), userData: pageable(INT, 0) };
        let node = get!(out => cudaGraphAddHostNode(out, g, null(), 0, &params));
        let exec = instantiate(g);
        ok!(cudaGraphExecHostNodeSetParams(exec, node, &cudaHostNodeParams { userData: runs, ..params }));
        expect!(cudaGraphNodeSetEnabled(exec, node, 0) => cudaErrorInvalidValue);
        expect!(result_of(exec, runs) => 1);
        let (_, _, kernel, other) = stores_1();
        expect!(cudaGraphNodeSetEnabled(other, kernel, 0) => cudaSuccess);
    }},
    claim! { a_copy_takes_another_source: Documented(api: cudaGraphExecMemcpyNodeSetParams);
        "An executable copy takes another source, but not a length of 0. Only observed: a source in pinned memory can be replaced by one on the device."
        [cudaGraphAddMemcpyNode, cudaGraphExecMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams1D] {
        let (g, d, host) = (graph(), device(INT), pinned(INT, 2));
        let node = get!(out => cudaGraphAddMemcpyNode(out, g, null(), 0, &memcpy_node(d, pinned(INT, 1))));
        let exec = instantiate(g);
        ok!(cudaGraphExecMemcpyNodeSetParams(exec, node, &memcpy_node(d, host)));
        expect!(result_of(exec, d) => 2);
        expect!(cudaGraphExecMemcpyNodeSetParams(exec, node, &memcpy_node(d, device(INT))) => cudaSuccess);
        expect!(result_of(exec, d) => 0);
        expect!(cudaGraphExecMemcpyNodeSetParams1D(exec, node, d, host, 0, cudaMemcpyDefault) => cudaErrorInvalidValue);
        expect!(cudaGraphExecMemcpyNodeSetParams1D(exec, node, d, host, INT, cudaMemcpyDefault) => cudaSuccess);
        expect!(result_of(exec, d) => 2);
    }},
    claim! { a_device_copy_can_move_to_a_symbol: Documented(api: cudaGraphExecMemcpyNodeSetParamsToSymbol, cudaGraphExecMemcpyNodeSetParamsFromSymbol);
        "An executable copy within the device can be pointed at a symbol, in either direction."
        [cudaGraphExecMemcpyNodeSetParamsToSymbol, cudaGraphExecMemcpyNodeSetParamsFromSymbol] {
        let (g, d, kind) = (graph(), device(INT), cudaMemcpyDeviceToDevice);
        let address = get!(out => cudaGetSymbolAddress(out, table().cast()));
        let node = get!(out => cudaGraphAddMemcpyNode1D(out, g, null(), 0, d, device(INT), INT, kind));
        let exec = instantiate(g);
        ok!(cudaGraphExecMemcpyNodeSetParamsFromSymbol(exec, node, d, global().cast(), INT, 0, kind));
        expect!(result_of(exec, d) => 7);
        ok!(cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, node, table().cast(), d, INT, 0, kind));
        expect!(result_of(exec, address) => 7);
    }},
    claim! { a_2d_memset_keeps_its_shape: Documented(api: cudaGraphExecMemsetNodeSetParams);
        "An executable 2D memset takes another value, but not another height."
        [cudaGraphExecMemsetNodeSetParams] {
        let (g, d) = (graph(), device(64));
        let rows = cudaMemsetParams { height: 2, pitch: 16, ..memset_node(d, 1) };
        let node = get!(out => cudaGraphAddMemsetNode(out, g, null(), 0, &rows));
        let exec = instantiate(g);
        ok!(cudaGraphExecMemsetNodeSetParams(exec, node, &cudaMemsetParams { value: 2, ..rows }));
        expect!(result_of(exec, d) => 2);
        expect!(cudaGraphExecMemsetNodeSetParams(exec, node, &cudaMemsetParams { height: 3, ..rows }) => cudaErrorInvalidValue);
    }},
    claim! { a_child_keeps_its_shape: Documented(api: cudaGraphExecChildGraphNodeSetParams);
        "An executable child graph takes the values of a graph of the same shape, and no other."
        [cudaGraphExecChildGraphNodeSetParams] {
        let ((d, child, _, _), parent) = (stores_1(), graph());
        let node = get!(out => cudaGraphAddChildGraphNode(out, parent, null(), 0, child));
        let exec = instantiate(parent);
        ok!(cudaGraphExecChildGraphNodeSetParams(exec, node, graph_of(&kernel_node(store, d, 2)).0));
        expect!(result_of(exec, d) => 2);
        expect!(cudaGraphExecChildGraphNodeSetParams(exec, node, graph()) => cudaErrorGraphExecUpdateFailure);
    }},
    claim! { event_nodes_can_be_redirected: Documented(api: cudaGraphExecEventWaitNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent);
        "After its events are replaced, an executable graph waits for and records only the new ones."
        [cudaGraphExecEventWaitNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent] {
        let (g, s, [old_input, old_output, input, output]) = (graph(), stream(), [(); 4].map(|()| event()));
        let wait = get!(out => cudaGraphAddEventWaitNode(out, g, null(), 0, old_input));
        let record = get!(out => cudaGraphAddEventRecordNode(out, g, &wait, 1, old_output));
        let (exec, for_ever, stuck) = (instantiate(g), stream(), stream());
        // One host function would hold up the other.
        let (gate, _never_opened) = (Gate::run(stuck), Gate::close(for_ever));
        ok!(cudaEventRecord(old_input, for_ever));
        ok!(cudaEventRecord(input, stuck));
        ok!(cudaGraphExecEventWaitNodeSetEvent(exec, wait, input));
        ok!(cudaGraphExecEventRecordNodeSetEvent(exec, record, output));
        ok!(cudaGraphLaunch(exec, s));
        expect!(cudaEventQuery(old_output) => cudaSuccess);
        blocks!(gate, cudaEventSynchronize(output));
        expect!(cudaEventQuery(old_input) => cudaErrorNotReady);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { generic_setters_keep_the_type: Documented(api: cudaGraphNodeSetParams, cudaGraphExecNodeSetParams);
        "The setters for any kind of node change its parameters, but not its kind."
        [cudaGraphNodeSetParams, cudaGraphExecNodeSetParams] {
        let (d, g, kernel, exec) = stores_1();
        let mut host = cudaGraphNodeParams { type_: cudaGraphNodeTypeHost, ..Default::default() };
        host.__bindgen_anon_1.host.fn_ = Some(count);
        expect!(cudaGraphNodeSetParams(kernel, &mut host) => cudaErrorInvalidValue);
        expect!(cudaGraphExecNodeSetParams(exec, kernel, &mut host) => cudaErrorInvalidValue);
        let storing = |value| {
            let mut params = cudaGraphNodeParams { type_: cudaGraphNodeTypeKernel, ..Default::default() };
            let cudaKernelNodeParams { func, gridDim, blockDim, kernelParams, .. } = kernel_node(store, d, value);
            params.__bindgen_anon_1.kernel = cudaKernelNodeParamsV2 { gridDim, blockDim, kernelParams, ..Default::default() };
            // The first member, which later toolkits put in an anonymous union.
            (&raw mut params.__bindgen_anon_1.kernel).cast::<*mut c_void>().write(func);
            params
        };
        ok!(cudaGraphNodeSetParams(kernel, &mut storing(2)));
        ok!(cudaGraphExecNodeSetParams(exec, kernel, &mut storing(3)));
        expect!([result_of(instantiate(g), d), result_of(exec, d)] => [2, 3]);
    }},
];

/// An int on the device, and a graph, its one node and its instance, which store 1 there.
fn stores_1() -> (*mut c_void, cudaGraph_t, cudaGraphNode_t, cudaGraphExec_t) {
    let d = device(INT);
    // SAFETY: the launch is valid, and the graph is live.
    unsafe {
        let (g, node) = graph_of(&kernel_node(store, d, 1));
        (d, g, node, instantiate(g))
    }
}

/// # Safety
///
/// Both handles must be live.
unsafe fn update(
    exec: cudaGraphExec_t,
    from: cudaGraph_t,
) -> (cudaError_t, cudaGraphExecUpdateResult) {
    let mut info = cudaGraphExecUpdateResultInfo::default();
    (unsafe { call!(cudaGraphExecUpdate(exec, from, &mut info)) }, info.result)
}
