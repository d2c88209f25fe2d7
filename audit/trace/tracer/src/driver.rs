//! What the tracer asks of the driver, and of the other libraries that it loads.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::LazyLock;

use cuda_sys_trace_format::Kind;
use cuda_sys_trace_format::functions::Origin;

use crate::c::{self, CUmemorytype, CUpointer_attribute as Attribute};

/// A shared library that is loaded, and stays so.
pub struct Library(*mut c_void);

impl Library {
    pub fn open(name: &CStr) -> Option<Self> {
        // SAFETY: the name is terminated, and only NVIDIA's and the system's libraries are opened.
        let library = unsafe { c::dlopen(name.as_ptr(), c::RTLD_NOW as c_int) };
        (!library.is_null()).then_some(Self(library))
    }

    /// # Safety
    ///
    /// `F` must be a pointer to a function of this symbol's type.
    pub unsafe fn function<F>(&self, name: &CStr) -> Option<F> {
        unsafe { std::mem::transmute_copy(&c::dlsym(self.0, name.as_ptr())) }
    }
}

type GetName = unsafe extern "C" fn(*mut *const c_char, usize) -> c_int;
type GetParameter = unsafe extern "C" fn(usize, usize, *mut usize, *mut usize) -> c_int;
type GetVariable =
    unsafe extern "C" fn(*mut usize, *mut usize, c::CUlibrary, *const c_char) -> c_int;
/// Writes one property of a handle.
type Getter<T> = unsafe extern "C" fn(usize, *mut T) -> c_int;
pub type HostFunction = unsafe extern "C" fn(*mut c_void);
pub type Logger = unsafe extern "C" fn(*mut c_void, c_int, *const c_char, usize);

/// The driver's functions that the tracer calls. An older driver lacks some of them.
#[derive(Default)]
struct Driver {
    of_kernel: Option<KernelQueries>,
    of_function: Option<KernelQueries>,
    pointer_attributes:
        Option<unsafe extern "C" fn(u32, *const Attribute, *const *mut usize, usize) -> c_int>,
    device_attribute:
        Option<unsafe extern "C" fn(*mut c_int, c::CUdevice_attribute, c_int) -> c_int>,
    managed_variable: Option<GetVariable>,
    is_capturing: Option<Getter<c_int>>,
    nodes: Option<unsafe extern "C" fn(usize, *mut usize, *mut usize) -> c_int>,
    node_type: Option<Getter<c::CUgraphNodeType>>,
    node_copy: Option<Getter<c::CUDA_MEMCPY3D>>,
    node_graph: Option<Getter<usize>>,
    awaited_event: Option<Getter<usize>>,
    node_event: Option<Getter<usize>>,
    edges: Option<unsafe extern "C" fn(usize, *mut usize, *mut usize, *mut usize) -> c_int>,
    queue_host_function: Option<unsafe extern "C" fn(usize, HostFunction, *mut c_void) -> c_int>,
    register_logger: Option<unsafe extern "C" fn(Logger, *mut c_void, *mut usize) -> c_int>,
}

/// The functions that describe a `CUkernel`, or those that describe a `CUfunction`.
#[derive(Clone, Copy)]
struct KernelQueries {
    name: GetName,
    parameter: GetParameter,
}

static DRIVER: LazyLock<Driver> = LazyLock::new(|| {
    let Some(cuda) = Library::open(c"libcuda.so.1") else { return Driver::default() };
    // SAFETY: the types are those of cuda.h, with handles as integers.
    unsafe {
        let queries = |name: &CStr, parameter: &CStr| {
            Some(KernelQueries { name: cuda.function(name)?, parameter: cuda.function(parameter)? })
        };
        Driver {
            of_kernel: queries(c"cuKernelGetName", c"cuKernelGetParamInfo"),
            of_function: queries(c"cuFuncGetName", c"cuFuncGetParamInfo"),
            pointer_attributes: cuda.function(c"cuPointerGetAttributes"),
            device_attribute: cuda.function(c"cuDeviceGetAttribute"),
            managed_variable: cuda.function(c"cuLibraryGetManaged"),
            is_capturing: cuda.function(c"cuStreamIsCapturing"),
            nodes: cuda.function(c"cuGraphGetNodes"),
            node_type: cuda.function(c"cuGraphNodeGetType"),
            node_copy: cuda.function(c"cuGraphMemcpyNodeGetParams"),
            node_graph: cuda.function(c"cuGraphChildGraphNodeGetGraph"),
            awaited_event: cuda.function(c"cuGraphEventWaitNodeGetEvent"),
            node_event: cuda.function(c"cuGraphEventRecordNodeGetEvent"),
            edges: cuda.function(c"cuGraphGetEdges"),
            queue_host_function: cuda.function(c"cuLaunchHostFunc"),
            register_logger: cuda.function(c"cuLogsRegisterCallback"),
        }
    }
});

type Demangle =
    unsafe extern "C" fn(*const c_char, *mut c_char, *mut usize, *mut c_int) -> *mut c_char;

// SAFETY: the C++ ABI fixes the type.
pub static DEMANGLE: LazyLock<Option<Demangle>> =
    LazyLock::new(|| unsafe { Library::open(c"libstdc++.so.6")?.function(c"__cxa_demangle") });

/// Opens the driver and the C++ library. Opening one takes the loader's lock, which another thread
/// may hold while it calls CUDA. So this must be called before the tracer holds a lock of its own.
pub fn open_libraries() {
    LazyLock::force(&DRIVER);
    LazyLock::force(&DEMANGLE);
}

pub fn listen_to_log(logger: Logger) {
    if let Some(register) = DRIVER.register_logger {
        // SAFETY: the output is a live local, and the tracer is never unloaded.
        unsafe { register(logger, null_mut(), &mut 0) };
    }
}

/// A kernel that the driver has recognised.
pub struct Kernel {
    /// The mangled name.
    pub name: String,
    handle: usize,
    queries: KernelQueries,
}

impl Kernel {
    /// A launch takes a `CUkernel` or a `CUfunction`. Asking about the wrong kind is an error in the
    /// driver's log, so the likelier kind is tried first.
    ///
    /// # Safety
    ///
    /// `handle` must be a `CUkernel` or a `CUfunction`, and stay loaded while the result is used.
    pub unsafe fn new(handle: usize, is_likely_function: bool) -> Option<Self> {
        let mut kinds = [DRIVER.of_kernel, DRIVER.of_function];
        kinds.rotate_left(is_likely_function.into());
        kinds.into_iter().flatten().find_map(|queries| {
            let mut name = std::ptr::null();
            (unsafe { (queries.name)(&mut name, handle) } == 0).then(|| {
                let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
                Self { name, handle, queries }
            })
        })
    }

    /// Where a parameter lies in a buffer that holds all the kernel's arguments.
    pub fn parameter(&self, index: usize) -> Option<Range<usize>> {
        let (mut offset, mut size) = (0, 0);
        // SAFETY: the promise made to `new`.
        let status =
            unsafe { (self.queries.parameter)(self.handle, index, &mut offset, &mut size) };
        (status == 0).then(|| offset..offset + size)
    }
}

/// What the driver says about an address. It is asked where no traced call has told as much.
pub struct MemoryInfo {
    pub kind: Kind,
    /// The number of bytes from the address to the end of its allocation.
    pub rest: usize,
}

impl MemoryInfo {
    pub fn origin(&self) -> Origin {
        match self.kind {
            Kind::Pinned => Origin::Pinned,
            Kind::Managed => Origin::Managed,
            _ => Origin::Device,
        }
    }
}

pub fn memory_at(address: usize) -> MemoryInfo {
    let attributes = [
        Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        Attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED,
        Attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        Attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE,
    ];
    let mut values = [0_usize; 4];
    let outputs = values.each_mut().map(std::ptr::from_mut);
    // SAFETY: no attribute is larger than its output, and the call accepts any address.
    let status = DRIVER
        .pointer_attributes
        .map(|ask| unsafe { ask(4, attributes.as_ptr(), outputs.as_ptr(), address) });
    let [kind, is_managed, start, size] = values;
    let kind = match CUmemorytype(kind as _) {
        _ if status != Some(0) => Kind::Unknown,
        _ if is_managed != 0 => Kind::Managed,
        CUmemorytype::CU_MEMORYTYPE_HOST => Kind::Pinned,
        CUmemorytype(0) => Kind::Pageable,
        _ => Kind::Device,
    };
    MemoryInfo { kind, rest: (start + size).saturating_sub(address) }
}

/// Whether the host may read managed memory while a kernel runs. Under WSL and on some Jetsons,
/// that would crash the program.
pub fn shares_managed_memory() -> bool {
    static SHARES: LazyLock<bool> = LazyLock::new(|| {
        let attribute = c::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
        let mut value = 0;
        // SAFETY: the output is a live local.
        DRIVER
            .device_attribute
            .is_some_and(|ask| unsafe { ask(&mut value, attribute, 0) } == 0 && value != 0)
    });
    *SHARES
}

/// The addresses of a `__managed__` variable.
///
/// # Safety
///
/// The driver must have just found the variable by that library and name.
pub unsafe fn managed_variable(library: c::CUlibrary, name: *const c_char) -> Option<Range<usize>> {
    let (mut start, mut size) = (0, 0);
    (unsafe { DRIVER.managed_variable?(&mut start, &mut size, library, name) } == 0)
        .then(|| start..start + size)
}

/// Whether work for the stream goes into a graph, and does not run. A failure to tell counts as
/// yes.
///
/// # Safety
///
/// `stream` must be the driver's.
pub unsafe fn is_capturing(stream: usize) -> bool {
    unsafe { get(DRIVER.is_capturing, stream) }.is_none_or(|status| status != 0)
}

/// # Safety
///
/// `stream` must be the driver's, and `function` must be safe to call with `data` on any thread.
pub unsafe fn queue_host_function(stream: usize, function: HostFunction, data: *mut c_void) {
    if let Some(queue) = DRIVER.queue_host_function {
        unsafe { queue(stream, function, data) };
    }
}

/// A graph's node, as far as it matters for the host's memory.
pub enum Node {
    Copy(Box<c::CUDA_MEMCPY3D>),
    /// A child graph, with its handle.
    Child(usize),
    HostFunction,
    /// It records the event with this handle.
    Record(usize),
    /// It waits for the event with this handle.
    Await(usize),
    Conditional,
    Other,
}

/// The handles of a graph's nodes.
///
/// # Safety
///
/// `graph` must be the driver's.
pub unsafe fn nodes(graph: usize) -> Option<Vec<usize>> {
    let (ask, mut count) = (DRIVER.nodes?, 0);
    if unsafe { ask(graph, null_mut(), &mut count) } != 0 {
        return None;
    }
    let mut nodes = vec![0; count];
    (count == 0 || unsafe { ask(graph, nodes.as_mut_ptr(), &mut count) } == 0).then_some(nodes)
}

/// For each node of a graph, those that it directly waits for.
///
/// # Safety
///
/// `graph` must be the driver's.
pub unsafe fn dependencies(graph: usize) -> Option<BTreeMap<usize, Vec<usize>>> {
    let (ask, mut count) = (DRIVER.edges?, 0);
    if unsafe { ask(graph, null_mut(), null_mut(), &mut count) } != 0 {
        return None;
    }
    let (mut from, mut to) = (vec![0; count], vec![0; count]);
    if count != 0 && unsafe { ask(graph, from.as_mut_ptr(), to.as_mut_ptr(), &mut count) } != 0 {
        return None;
    }
    let mut dependencies = BTreeMap::<usize, Vec<usize>>::new();
    for (earlier, later) in from.into_iter().zip(to) {
        dependencies.entry(later).or_default().push(earlier);
    }
    Some(dependencies)
}

/// # Safety
///
/// `node` must be the driver's.
pub unsafe fn node(node: usize) -> Option<Node> {
    use c::CUgraphNodeType as Type;
    Some(match unsafe { get(DRIVER.node_type, node) }? {
        Type::CU_GRAPH_NODE_TYPE_MEMCPY => {
            Node::Copy(unsafe { get(DRIVER.node_copy, node) }?.into())
        }
        Type::CU_GRAPH_NODE_TYPE_GRAPH => Node::Child(unsafe { get(DRIVER.node_graph, node) }?),
        Type::CU_GRAPH_NODE_TYPE_EVENT_RECORD => {
            Node::Record(unsafe { get(DRIVER.node_event, node) }?)
        }
        Type::CU_GRAPH_NODE_TYPE_WAIT_EVENT => {
            Node::Await(unsafe { get(DRIVER.awaited_event, node) }?)
        }
        Type::CU_GRAPH_NODE_TYPE_HOST => Node::HostFunction,
        Type::CU_GRAPH_NODE_TYPE_CONDITIONAL => Node::Conditional,
        _ => Node::Other,
    })
}

/// # Safety
///
/// The getter must take `handle`, and zeros must be a valid `T`.
unsafe fn get<T>(getter: Option<Getter<T>>, handle: usize) -> Option<T> {
    let mut value = unsafe { std::mem::zeroed() };
    (unsafe { getter?(handle, &mut value) } == 0).then_some(value)
}
