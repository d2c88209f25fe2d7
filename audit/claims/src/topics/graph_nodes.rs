//! Each kind of node, before the graph is instantiated.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { a_kernel_node_owns_its_arguments: Documented(api: cudaGraphAddKernelNode, cudaGraphKernelNodeGetParams);
        "Adding a kernel node copies the arguments, and `cudaGraphKernelNodeGetParams` points to that copy."
        [cudaGraphAddKernelNode, cudaGraphKernelNodeGetParams] {
        let params = kernel_node(store, null_mut(), 1);
        let (_, node) = graph_of(&params);
        poke(*params.kernelParams.add(1), 2);
        let stored: cudaKernelNodeParams = get!(out => cudaGraphKernelNodeGetParams(node, out));
        expect!(peek(*stored.kernelParams.add(1)) => 1);
        expect!(stored.func == params.func => true);
    }},
    claim! { a_kernel_node_is_checked_when_added: Observed;
        "A kernel node with an impossible block is refused when it is added, not when it is launched."
        [cudaGraphAddKernelNode] {
        let params = cudaKernelNodeParams { blockDim: 2048.into(), ..kernel_node(store, null_mut(), 1) };
        expect!(cudaGraphAddKernelNode(&mut null_mut(), graph(), null(), 0, &params) => cudaErrorInvalidValue);
        let possible = cudaKernelNodeParams { blockDim: 1024.into(), ..params };
        expect!(cudaGraphAddKernelNode(&mut null_mut(), graph(), null(), 0, &possible) => cudaSuccess);
    }},
    claim! { attributes_are_copied_to_the_first_argument: Documented(api: cudaGraphKernelNodeCopyAttributes);
        "`cudaGraphKernelNodeCopyAttributes` copies from its second argument to its first, although 12.9's header names them the other way round."
        [cudaGraphKernelNodeCopyAttributes, cudaGraphKernelNodeSetAttribute, cudaGraphKernelNodeGetAttribute] {
        let params = kernel_node(store, null_mut(), 1);
        let ((_, first), (_, second), priority) = (graph_of(&params), graph_of(&params), cudaKernelNodeAttributePriority);
        ok!(cudaGraphKernelNodeSetAttribute(second, priority, &cudaKernelNodeAttrValue { priority: -1 }));
        ok!(cudaGraphKernelNodeCopyAttributes(first, second));
        let values: [cudaKernelNodeAttrValue; 2] = [first, second].map(|node| get!(out => cudaGraphKernelNodeGetAttribute(node, priority, out)));
        expect!(values.map(|value| value.priority) => [-1, -1]);
    }},
    claim! { memset_nodes_set_elements: Documented(api: cudaGraphAddMemsetNode; types: cudaMemsetParams);
        "Unlike `cudaMemset`, a memset node writes elements of 1, 2 or 4 bytes, and its width counts those."
        [cudaGraphAddMemsetNode, cudaGraphMemsetNodeGetParams, cudaGraphMemsetNodeSetParams] {
        let (g, d) = (graph(), device(16));
        let node = get!(out => cudaGraphAddMemsetNode(out, g, null(), 0, &cudaMemsetParams { width: 2, ..memset_node(d, 7) }));
        let params = get!(out => cudaGraphMemsetNodeGetParams(node, out));
        for (size, ints) in [(1, [0x0707, 0]), (2, [0x0007_0007, 0]), (4, [7, 7])] {
            ok!(cudaGraphMemsetNodeSetParams(node, &cudaMemsetParams { elementSize: size, ..params }));
            expect!([result_of(instantiate(g), d), read(d.byte_add(4))] => ints);
        }
        expect!(cudaGraphMemsetNodeSetParams(node, &cudaMemsetParams { elementSize: 8, ..params }) => cudaErrorInvalidValue);
    }},
    claim! { a_1d_copy_is_stored_as_3d: Documented(api: cudaGraphMemcpyNodeSetParams, cudaGraphMemcpyNodeSetParams1D);
        "Either setter can change a 1D copy node. Only observed: it reads back as a 3D copy of one row."
        [cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeGetParams, cudaGraphMemcpyNodeSetParams, cudaGraphMemcpyNodeSetParams1D] {
        let (g, d) = (graph(), device(8));
        let node = get!(out => cudaGraphAddMemcpyNode1D(out, g, null(), 0, d, pinned(8, 1), 8, cudaMemcpyDefault));
        let stored: cudaMemcpy3DParms = get!(out => cudaGraphMemcpyNodeGetParams(node, out));
        expect!(stored.extent => make_cudaExtent(8, 1, 1));
        ok!(cudaGraphMemcpyNodeSetParams(node, &memcpy_node(d, pinned(INT, 2))));
        expect!(result_of(instantiate(g), d) => 2);
        ok!(cudaGraphMemcpyNodeSetParams1D(node, d, pinned(INT, 3), INT, cudaMemcpyDefault));
        expect!(result_of(instantiate(g), d) => 3);
    }},
    claim! { symbol_nodes_are_plain_copies: Documented(api: cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol);
        "A node that copies to a symbol is an ordinary copy node, which can be turned round to copy from one."
        [cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol, cudaGraphNodeGetType] {
        let (g, host) = (graph(), pinned(INT, 0));
        let node = get!(out => cudaGraphAddMemcpyNodeToSymbol(out, g, null(), 0, global().cast(), host, INT, 0, cudaMemcpyDefault));
        expect!(get!(out => cudaGraphNodeGetType(node, out)) => cudaGraphNodeTypeMemcpy);
        ok!(cudaGraphMemcpyNodeSetParamsFromSymbol(node, host, global().cast(), INT, 0, cudaMemcpyDefault));
        expect!(result_of(instantiate(g), host) => 7);
    }},
    claim! { symbol_nodes_are_bounded: Observed;
        "A symbol's bounds are checked when the node is added or set."
        [cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsToSymbol] {
        let (g, host, symbol, kind) = (graph(), pinned(8, 0), global().cast(), cudaMemcpyDefault);
        expect!(cudaGraphAddMemcpyNodeFromSymbol(&mut null_mut(), g, null(), 0, host, symbol, 8, 0, kind) => cudaErrorInvalidValue);
        let node = get!(out => cudaGraphAddMemcpyNodeFromSymbol(out, g, null(), 0, host, symbol, 4, 0, kind));
        expect!(cudaGraphMemcpyNodeSetParamsToSymbol(node, symbol, host, 4, 4, kind) => cudaErrorInvalidValue);
        expect!(result_of(instantiate(g), host) => 7);
        poke(host, 9);
        expect!(cudaGraphMemcpyNodeSetParamsToSymbol(node, symbol, host, 4, 0, kind) => cudaSuccess);
        expect!(result_of(instantiate(g), get!(out => cudaGetSymbolAddress(out, symbol))) => 9);
    }},
    claim! { a_host_node_keeps_only_the_pointer: Documented(manual: GRAPHS);
        "An instance is a snapshot, so its host node keeps the pointer that it was made with. Only observed: the data behind the pointer is not copied."
        [cudaGraphAddHostNode, cudaGraphHostNodeGetParams, cudaGraphHostNodeSetParams] {
        let (g, first, second) = (graph(), pageable(INT, 0), pageable(INT, 0));
        let node = get!(out => cudaGraphAddHostNode(out, g, null(), 0, &cudaHostNodeParams { fn_: Some(count), userData: first }));
        let (exec, params) = (instantiate(g), get!(out => cudaGraphHostNodeGetParams(node, out)));
        ok!(cudaGraphHostNodeSetParams(node, &cudaHostNodeParams { userData: second, ..params }));
        poke(first, 10);
        expect!([result_of(exec, first), peek(second)] => [11, 0]);
    }},
    claim! { a_child_graph_is_cloned: Documented(api: cudaGraphAddChildGraphNode, cudaGraphChildGraphNodeGetGraph);
        "A child graph is cloned when added: only a change through the node's own handle reaches it."
        [cudaGraphAddChildGraphNode, cudaGraphChildGraphNodeGetGraph] {
        let (parent, d) = (graph(), device(INT));
        let (child, _) = graph_of(&kernel_node(add, d, 1));
        let node = get!(out => cudaGraphAddChildGraphNode(out, parent, null(), 0, child));
        let embedded = get!(out => cudaGraphChildGraphNodeGetGraph(node, out));
        get!(out => cudaGraphAddKernelNode(out, child, null(), 0, &kernel_node(add, d, 10)));
        get!(out => cudaGraphAddKernelNode(out, embedded, null(), 0, &kernel_node(add, d, 100)));
        expect!(result_of(instantiate(parent), d) => 101);
    }},
    claim! { a_record_node_is_pending_from_the_launch: Documented(api: cudaGraphAddEventRecordNode);
        "Each launch of a graph records the event of a record node. Only observed: it becomes pending at the launch, before the node runs."
        [cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent, cudaGraphEventRecordNodeGetEvent] {
        let (g, s) = (graph(), stream());
        let node = get!(out => cudaGraphAddEventRecordNode(out, g, null(), 0, event()));
        ok!(cudaGraphEventRecordNodeSetEvent(node, event()));
        let (e, exec, _gate) = (get!(out => cudaGraphEventRecordNodeGetEvent(node, out)), instantiate(g), Gate::close(s));
        expect!(cudaEventQuery(e) => cudaSuccess);
        ok!(cudaGraphLaunch(exec, s));
        expect!(cudaEventQuery(e) => cudaErrorNotReady);
    }},
    claim! { a_wait_node_sees_the_record_at_launch: Documented(api: cudaGraphAddEventWaitNode);
        "A wait node waits for its event's work. Only observed: that is the latest record at launch, not at instantiation."
        [cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphEventWaitNodeGetEvent] {
        let (g, s, stuck) = (graph(), stream(), stream());
        let node = get!(out => cudaGraphAddEventWaitNode(out, g, null(), 0, event()));
        ok!(cudaGraphEventWaitNodeSetEvent(node, event()));
        let (exec, gate) = (instantiate(g), Gate::close(stuck));
        ok!(cudaEventRecord(get!(out => cudaGraphEventWaitNodeGetEvent(node, out)), stuck));
        ok!(cudaGraphLaunch(exec, s));
        blocks!(gate, cudaStreamSynchronize(s));
    }},
    claim! { semaphore_nodes_may_be_empty: Observed;
        "A signal or wait node with no semaphores is accepted."
        [cudaGraphAddExternalSemaphoresSignalNode, cudaGraphAddExternalSemaphoresWaitNode] {
        let signaller = get!(out => cudaGraphAddExternalSemaphoresSignalNode(out, graph(), null(), 0, &Default::default()));
        let waiter = get!(out => cudaGraphAddExternalSemaphoresWaitNode(out, graph(), null(), 0, &Default::default()));
        let types = [signaller, waiter].map(|node| get!(out => cudaGraphNodeGetType(node, out)));
        expect!(types => [cudaGraphNodeTypeExtSemaphoreSignal, cudaGraphNodeTypeExtSemaphoreWait]);
    }},
    claim! { accessors_check_the_node_type: Observed;
        "The semaphore getters and setters refuse a node of the other kind, and the getters read an empty node as empty."
        [cudaGraphExternalSemaphoresSignalNodeGetParams, cudaGraphExternalSemaphoresSignalNodeSetParams,
         cudaGraphExternalSemaphoresWaitNodeGetParams, cudaGraphExternalSemaphoresWaitNodeSetParams] {
        let g = graph();
        let signaller = get!(out => cudaGraphAddExternalSemaphoresSignalNode(out, g, null(), 0, &Default::default()));
        let waiter = get!(out => cudaGraphAddExternalSemaphoresWaitNode(out, g, null(), 0, &Default::default()));
        let mut signal = cudaExternalSemaphoreSignalNodeParams { numExtSems: 9, ..Default::default() };
        let mut wait = cudaExternalSemaphoreWaitNodeParams { numExtSems: 9, ..Default::default() };
        for (one, other, status) in [(signaller, waiter, cudaSuccess), (waiter, signaller, cudaErrorInvalidValue)] {
            expect!(cudaGraphExternalSemaphoresSignalNodeGetParams(one, &mut signal) => status);
            expect!(cudaGraphExternalSemaphoresWaitNodeGetParams(other, &mut wait) => status);
            expect!((signal.numExtSems, wait.numExtSems) => (0, 0));
            expect!(cudaGraphExternalSemaphoresSignalNodeSetParams(one, &Default::default()) => status);
            expect!(cudaGraphExternalSemaphoresWaitNodeSetParams(other, &Default::default()) => status);
        }
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { a_condition_takes_its_default: Documented(api: cudaGraphConditionalHandleCreate);
        "A conditional handle can take a default at each launch, so with no kernel to set it, the default decides whether the body runs."
        [cudaGraphConditionalHandleCreate, cudaGraphAddNode] {
        for default in [0, 1] {
            let (g, d) = (graph(), device(INT));
            let mut params = cudaGraphNodeParams { type_: cudaGraphNodeTypeConditional, ..Default::default() };
            let handle = get!(out => cudaGraphConditionalHandleCreate(out, g, default, cudaGraphCondAssignDefault.0 as _));
            params.__bindgen_anon_1.conditional = cudaConditionalNodeParams { handle, type_: cudaGraphCondTypeIf, size: 1, ..Default::default() };
            get!(out => cudaGraphAddNode(out, g, null(), null(), 0, &mut params));
            let body = *params.__bindgen_anon_1.conditional.phGraph_out;
            get!(out => cudaGraphAddKernelNode(out, body, null(), 0, &kernel_node(store, d, 1)));
            expect!(result_of(instantiate(g), d) => default as i32);
        }
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { an_unused_condition_fails_instantiation: Documented(api: cudaGraphConditionalHandleCreate);
        "A conditional handle that no node uses may make the graph impossible to instantiate. Only observed: instantiation does fail."
        [cudaGraphConditionalHandleCreate, cudaGraphInstantiateWithParams] {
        let ((g, _), mut params) = (graph_of(&kernel_node(store, null_mut(), 1)), cudaGraphInstantiateParams::default());
        expect!(cudaGraphInstantiateWithParams(&mut null_mut(), g, &mut params) => cudaSuccess);
        get!(out => cudaGraphConditionalHandleCreate(out, g, 0, 0));
        expect!(cudaGraphInstantiateWithParams(&mut null_mut(), g, &mut params) => cudaErrorInvalidValue);
        expect!(params.result_out => cudaGraphInstantiateConditionalHandleUnused);
    }},
];
