//! How long graphs, their memory and their user objects live.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { an_instance_outlives_its_graph: Documented(manual: GRAPHS);
        "An executable graph is a snapshot of the graph that it came from. Only observed: it still runs after that is destroyed."
        [cudaGraphDestroy, cudaGraphLaunch] {
        let d = device(INT);
        let (g, _) = graph_of(&kernel_node(store, d, 5));
        let exec = instantiate(g);
        ok!(cudaGraphDestroy(g));
        expect!(result_of(exec, d) => 5);
    }},
    claim! { updates_need_the_graph_alive: Documented(api: cudaGraphDestroy, cudaGraphExecKernelNodeSetParams), surprising;
        "Destroying a graph destroys its nodes, which an update of its instance needs. Only observed: the instance still launches, and updating a node gives `cudaErrorInvalidValue`."
        [cudaGraphDestroy, cudaGraphExecKernelNodeSetParams] {
        let d = device(INT);
        let (g, node) = graph_of(&kernel_node(store, d, 1));
        let (exec, [second, third]) = (instantiate(g), [2, 3].map(|value| kernel_node(store, d, value)));
        expect!(cudaGraphExecKernelNodeSetParams(exec, node, &second) => cudaSuccess);
        ok!(cudaGraphDestroy(g));
        // NVIDIA calls any use of the stale handle undefined. This is the one probe that makes one.
        expect!(cudaGraphExecKernelNodeSetParams(exec, node, &third) => cudaErrorInvalidValue);
        expect!(result_of(exec, d) => 2);
    }},
    claim! { a_launch_outlives_its_instance: Documented(driver: cuGraphExecDestroy);
        "Destroying an executable graph neither waits for its queued launch nor cancels it."
        [cudaGraphExecDestroy] {
        let d = device(INT);
        let (exec, gate) = (instantiate(graph_of(&kernel_node(store, d, 5)).0), Gate::close(LEGACY));
        ok!(cudaGraphLaunch(exec, LEGACY));
        returns!(gate, cudaGraphExecDestroy(exec));
        gate.open();
        expect!(read(d) => 5);
    }},
    claim! { graph_memory_has_a_fixed_address: Documented(api: cudaGraphAddMemAllocNode);
        "An allocation node's address is known when it is added, and it can be freed only once in the graph."
        [cudaGraphAddMemAllocNode, cudaGraphMemAllocNodeGetParams, cudaGraphAddMemFreeNode, cudaGraphMemFreeNodeGetParams] {
        let (g, node, address) = allocating();
        let free = get!(out => cudaGraphAddMemFreeNode(out, g, &node, 1, address));
        let stored: cudaMemAllocNodeParams = get!(out => cudaGraphMemAllocNodeGetParams(node, out));
        let freed = get!(out => cudaGraphMemFreeNodeGetParams(free, <*mut *mut c_void>::cast(out)));
        expect!(!address.is_null() && [stored.dptr, freed] == [address; 2] => true);
        expect!(cudaGraphAddMemFreeNode(&mut null_mut(), g, &free, 1, address) => cudaErrorInvalidValue);
    }},
    claim! { unfreed_graph_memory_stops_a_relaunch: Documented(api: cudaGraphLaunch);
        "A graph that leaves its allocation live cannot be launched again until that is freed."
        [cudaGraphLaunch, cudaGraphAddMemAllocNode] {
        let (g, _, address) = allocating();
        let exec = instantiate(g);
        ok!(cudaGraphLaunch(exec, LEGACY));
        expect!(cudaGraphLaunch(exec, LEGACY) => cudaErrorInvalidValue);
        ok!(cudaFreeAsync(address, LEGACY));
        expect!(cudaGraphLaunch(exec, LEGACY) => cudaSuccess);
    }},
    claim! { auto_free_allows_a_relaunch: Documented(api: cudaGraphInstantiate);
        "With the auto-free flag, a graph that leaves its allocation live can be launched again at once."
        [cudaGraphInstantiateWithFlags] {
        let ((g, ..), flags) = (allocating(), cudaGraphInstantiateFlagAutoFreeOnLaunch.0 as _);
        let exec = get!(out => cudaGraphInstantiateWithFlags(out, g, flags));
        ok!(cudaGraphLaunch(exec, LEGACY));
        expect!(cudaGraphLaunch(exec, LEGACY) => cudaSuccess);
    }},
    claim! { allocating_graphs_are_restricted: Documented(api: cudaGraphAddMemAllocNode);
        "A graph that allocates cannot be cloned, lose a node, or have two instances."
        [cudaGraphClone, cudaGraphDestroyNode, cudaGraphInstantiate] {
        let (plain, (allocating, node, _)) = (graph_of(&kernel_node(store, null_mut(), 1)), allocating());
        for ((g, node), status) in [(plain, cudaSuccess), ((allocating, node), cudaErrorNotSupported)] {
            instantiate(g);
            expect!(cudaGraphInstantiate(&mut null_mut(), g, 0) => status);
            expect!(cudaGraphClone(&mut null_mut(), g) => status);
            expect!(cudaGraphDestroyNode(node) => status);
        }
    }},
    claim! { graph_memory_outlives_the_graph: Documented(manual: GRAPH_MEMORY), pitfall;
        "Destroying a graph and its instance does not free what a launch allocated."
        [cudaGraphExecDestroy, cudaGraphDestroy] {
        let (g, _, address) = allocating();
        let exec = instantiate(g);
        ok!(cudaGraphLaunch(exec, LEGACY));
        ok!(cudaGraphExecDestroy(exec));
        ok!(cudaGraphDestroy(g));
        ok!(launch!(store<<<1, 1>>>(address, 5)));
        expect!(read(address) => 5);
        expect!(cudaFree(address) => cudaSuccess);
    }},
    claim! { freed_graph_memory_stays_reserved: Documented(api: cudaDeviceGraphMemTrim);
        "Memory that a graph has freed is cached, and stays reserved until it is trimmed."
        [cudaDeviceGetGraphMemAttribute, cudaDeviceGraphMemTrim] {
        let (g, node, address) = allocating();
        get!(out => cudaGraphAddMemFreeNode(out, g, &node, 1, address));
        ok!(cudaGraphLaunch(instantiate(g), LEGACY));
        ok!(cudaDeviceSynchronize());
        let reserved = || get!(out => cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, <*mut u64>::cast(out)));
        expect!(reserved() > 0 => true);
        ok!(cudaDeviceGraphMemTrim(0));
        expect!(reserved() => 0);
    }},
    claim! { a_high_water_mark_only_resets: Documented(api: cudaDeviceSetGraphMemAttribute);
        "The high-water mark of graph memory can be set to 0 and to nothing else."
        [cudaDeviceSetGraphMemAttribute] {
        let ((g, node, address), mark) = (allocating(), cudaGraphMemAttrUsedMemHigh);
        get!(out => cudaGraphAddMemFreeNode(out, g, &node, 1, address));
        ok!(cudaGraphLaunch(instantiate(g), LEGACY));
        ok!(cudaDeviceSynchronize());
        ok!(cudaDeviceGraphMemTrim(0));
        let highest = || get!(out => cudaDeviceGetGraphMemAttribute(0, mark, <*mut u64>::cast(out)));
        expect!(cudaDeviceSetGraphMemAttribute(0, mark, pageable(8, 1)) => cudaErrorInvalidValue);
        expect!(highest() > 0 => true);
        expect!(cudaDeviceSetGraphMemAttribute(0, mark, pageable(8, 0)) => cudaSuccess);
        expect!(highest() => 0);
    }},
    claim! { a_user_object_counts_references: Documented(api: cudaUserObjectRelease, cudaGraphRetainUserObject);
        "A user object is destroyed only when its last reference is released, a graph's included."
        [cudaUserObjectCreate, cudaUserObjectRetain, cudaUserObjectRelease, cudaGraphRetainUserObject, cudaGraphReleaseUserObject] {
        let (g, (object, is_destroyed)) = (graph(), user_object());
        ok!(cudaUserObjectRetain(object, 1));
        ok!(cudaGraphRetainUserObject(g, object, 1, 0));
        ok!(cudaUserObjectRelease(object, 2));
        expect!(is_destroyed() => false);
        ok!(cudaGraphReleaseUserObject(g, object, 1));
        expect!(is_destroyed() => true);
    }},
    claim! { an_instance_keeps_user_objects: Documented(manual: USER_OBJECTS);
        "An executable graph holds its own reference to the graph's user objects."
        [cudaGraphRetainUserObject, cudaGraphDestroy, cudaGraphExecDestroy] {
        let ((g, _), (object, is_destroyed)) = (graph_of(&kernel_node(store, null_mut(), 1)), user_object());
        ok!(cudaGraphRetainUserObject(g, object, 1, cudaGraphUserObjectMove.0 as _));
        let exec = instantiate(g);
        ok!(cudaGraphDestroy(g));
        expect!(is_destroyed() => false);
        ok!(cudaGraphExecDestroy(exec));
        expect!(is_destroyed() => true);
    }},
    claim! { the_no_sync_flag_is_required: Documented(api: cudaUserObjectCreate);
        "A user object cannot be created with flags of 0."
        [cudaUserObjectCreate] {
        expect!(cudaUserObjectCreate(&mut null_mut(), pageable(INT, 0), Some(count), 1, 0) => cudaErrorInvalidValue);
        let required = cudaUserObjectNoDestructorSync.0 as _;
        expect!(cudaUserObjectCreate(&mut null_mut(), pageable(INT, 0), Some(count), 1, required) => cudaSuccess);
    }},
];

/// A graph with one allocation node, the node, and its address.
fn allocating() -> (cudaGraph_t, cudaGraphNode_t, *mut c_void) {
    require!(cudaDevAttrMemoryPoolsSupported);
    let g = graph();
    let mut params = cudaMemAllocNodeParams {
        poolProps: pool_properties(),
        bytesize: MIB,
        ..Default::default()
    };
    // SAFETY: the graph is live.
    (
        g,
        unsafe { get!(out => cudaGraphAddMemAllocNode(out, g, null(), 0, &mut params)) },
        params.dptr,
    )
}

/// A user object with one reference, and a test of whether its destructor has run. CUDA has no
/// call that waits for a destructor, so the test waits as long as a gate does.
fn user_object() -> (cudaUserObject_t, impl Fn() -> bool) {
    /// # Safety
    ///
    /// `sender` must be a boxed `Sender<()>`, which this frees.
    unsafe extern "C" fn destroy(sender: *mut c_void) {
        let _ = unsafe { Box::<std::sync::mpsc::Sender<()>>::from_raw(sender.cast()) }.send(());
    }
    let (sender, destroyed) = std::sync::mpsc::channel::<()>();
    let (sender, flags) =
        (Box::into_raw(Box::new(sender)).cast(), cudaUserObjectNoDestructorSync.0 as _);
    // SAFETY: the destructor runs once, and gets what it needs.
    let object = unsafe { get!(out => cudaUserObjectCreate(out, sender, Some(destroy), 1, flags)) };
    (object, move || destroyed.recv_timeout(crate::probe::gate::PATIENCE).is_ok())
}
