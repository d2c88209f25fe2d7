//! What the tracer must know and C's declarations do not say: lengths, directions and union tags.
//!
//! A list of names is one string with spaces between them, which `has` searches. `schema.rs`
//! applies these rules.

/// The driver's functions that are decoded. They launch, allocate, copy or order work.
pub const DRIVER: &str = "cuLaunchKernel cuLaunchKernelEx cuLaunchCooperativeKernel cuLaunchHostFunc \
    cuMemAlloc cuMemAllocAsync cuMemAllocFromPoolAsync cuMemAllocPitch cuMemAllocManaged cuMemFree \
    cuMemFreeAsync cuMemAllocHost cuMemHostAlloc cuMemFreeHost cuMemHostRegister cuMemHostUnregister \
    cuMemcpy cuMemcpyAsync cuMemcpyHtoD cuMemcpyHtoDAsync cuMemcpyDtoH cuMemcpyDtoHAsync cuMemcpyDtoD \
    cuMemcpyDtoDAsync cuMemsetD8 cuMemsetD8Async cuMemsetD16 cuMemsetD16Async cuMemsetD32 cuMemsetD32Async \
    cuStreamCreate cuStreamCreateWithPriority cuStreamDestroy cuStreamSynchronize cuStreamQuery \
    cuStreamWaitEvent cuEventCreate cuEventDestroy cuEventRecord cuEventRecordWithFlags \
    cuEventSynchronize cuEventQuery cuCtxSynchronize";

/// How the names of the driver's other functions that queue work begin. These get a line without
/// arguments, so that the verdict lists them.
pub const DRIVER_BY_NAME: &str = "cuLaunch cuGraphLaunch cuMemcpy cuMemset";

/// The names of fields that point to arrays, each with the names that the field which holds the
/// length may have.
pub const LENGTHS: &[(&str, &str)] = &[
    (
        "pDependencies dependencies dependencyData dependencies_out from to edgeData edgeData_out \
         nodes pRootNodes pDependentNodes",
        "numDependencies numDependencies_out numEdges numNodes pNumRootNodes pNumDependencies \
         pNumDependentNodes",
    ),
    ("dsts srcs sizes dptrs descList resources capabilities operations", "count nbResources"),
    ("attrs attrsIdxs", "numAttrs"),
    ("extSemArray paramsArray", "numExtSems"),
    ("prefetchLocs prefetchLocIdxs", "numPrefetchLocs"),
    ("attributes dataSizes", "numAttributes"),
    ("opList", "numOps"),
    ("device_arr", "len"),
    ("accessDescs", "accessDescCount"),
    ("jitOptions", "numJitOptions"),
    ("libraryOptions", "numLibraryOptions"),
    ("phGraph_out", "size"),
    ("result groupParams", "nbGroups"),
];

/// Counts that give an array's room on entry, and its length on return.
pub const CAPACITIES: &str =
    "numNodes pNumRootNodes numEdges pNumDependencies pNumDependentNodes nbGroups";

/// Whether a parameter is an input, though it is a pointer without `const`.
pub fn is_input(function: &str, parameter: &str) -> bool {
    const ALWAYS: &str = "location dataSizes";
    const EXCEPT_IN_GETTERS: &str = "args dependencies device_arr attr attrs attrsIdxs op opList \
        dptrs sizes prefetchLocs prefetchLocIdxs resources jitOptions libraryOptions nodeParams \
        instantiateParams value groupParams";
    const IN_ONE_FUNCTION: &str =
        "cudaMemRangeGetAttributes.attributes cudaMemPoolImportPointer.exportData";
    has(ALWAYS, parameter)
        || has(EXCEPT_IN_GETTERS, parameter) && !function.contains("Get")
        || has(IN_ONE_FUNCTION, &format!("{function}.{parameter}"))
}

/// Pointers whose targets have no type, or a length that the call does not give.
pub const OPAQUE: &str = "jitOptionsValues libraryOptionValues kernels buffer shareableHandle \
                          nvSciSyncAttrList location_out iterator iterator_out";

/// The names that a union's tag may have.
pub const TAGS: &str = "type_ resType id attr functionType";

/// Each member of a union, with the ending of the enumerators that select it. `*` stands for all
/// enumerators that select no other member.
pub const MEMBERS: &[(&str, &str)] = &[
    ("array", "TypeArray"),
    ("mipmap", "TypeMipmappedArray"),
    ("linear", "TypeLinear"),
    ("pitch2D", "TypePitch2D"),
    ("ptr", "TypePointer"),
    ("kernel", "TypeKernel"),
    ("memcpy", "TypeMemcpy"),
    ("memset", "TypeMemset"),
    ("host", "TypeHost"),
    ("graph", "TypeGraph"),
    ("eventWait", "TypeWaitEvent"),
    ("eventRecord", "TypeEventRecord"),
    ("extSemSignal", "TypeExtSemaphoreSignal"),
    ("extSemWait", "TypeExtSemaphoreWait"),
    ("alloc", "TypeMemAlloc"),
    ("free", "TypeMemFree"),
    ("conditional", "TypeConditional"),
    ("accessPolicyWindow", "AccessPolicyWindow"),
    ("cooperative", "Cooperative"),
    ("syncPolicy", "SynchronizationPolicy"),
    ("clusterDim", "AttributeClusterDimension"),
    ("preferredClusterDim", "PreferredClusterDimension"),
    ("clusterSchedulingPolicyPreference", "ClusterSchedulingPolicyPreference"),
    ("programmaticStreamSerializationAllowed", "ProgrammaticStreamSerialization"),
    ("programmaticEvent", "ProgrammaticEvent"),
    ("priority", "Priority"),
    ("memSyncDomainMap", "MemSyncDomainMap"),
    ("memSyncDomain", "MemSyncDomain"),
    ("launchCompletionEvent", "LaunchCompletionEvent"),
    ("deviceUpdatableKernelNode", "DeviceUpdatableKernelNode"),
    ("sharedMemCarveout", "PreferredSharedMemoryCarveout"),
    ("nvlinkUtilCentricScheduling", "NvlinkUtilCentricScheduling"),
    ("localized", "LocalityDomain"),
    ("id", "*"),
    ("func", "*"),
];

/// What the trace calls a handle, where the type's name is not good enough.
pub const HANDLES: &[(&str, &str)] = &[
    ("CUgraphNode_st", "node"),
    ("CUgraphExec_st", "exec"),
    ("CUmemPoolHandle_st", "pool"),
    ("CUlib_st", "library"),
    ("CUfunc_st", "function"),
    ("CUctx_st", "context"),
    ("cudaMipmappedArray", "mipmap"),
    ("cudaTextureObject_t", "texture"),
    ("cudaSurfaceObject_t", "surface"),
    ("cudaGraphConditionalHandle", "condition"),
];

/// Whether an enumerator has this ending, in the runtime's spelling or in the driver's.
pub fn selects(enumerator: &str, ending: &str) -> bool {
    enumerator.replace('_', "").to_lowercase().ends_with(&ending.to_lowercase())
}

/// Whether a list of names has this one.
pub fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}
