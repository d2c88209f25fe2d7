//! Which of the host's memory a copy reads and writes.

use cuda_sys_trace_format::functions::Action;
use cuda_sys_trace_format::{Direction, Kind, Value, escape};

use super::recorder::{Buffer, Label};
use super::region::{Extent, Region};
use crate::call::Call;
use crate::objects::Objects;
use crate::schema::{Role, Type};
use crate::{c, driver};

/// One copy.
#[derive(Clone)]
pub struct Transfer {
    pub source: Side,
    pub destination: Side,
}

/// The source or the destination of a copy.
#[derive(Clone)]
pub struct Side {
    pub kind: Kind,
    /// Its addresses. A CUDA array and a variable in device memory have none.
    pub region: Option<Region>,
    label: Label,
}

impl Side {
    fn linear(region: Region, objects: &Objects) -> Self {
        let memory = match objects.holding(region.start) {
            Some(allocation) => Value::Place(allocation.place(region.start)),
            None => Value::Memory(driver::memory_at(region.start).kind),
        };
        let kind = memory.memory().expect("it is an address");
        Self { kind, region: Some(region), label: Label::of(memory) }
    }

    /// An array, or a device variable whose name is not known.
    fn handle(handle: usize, objects: &Objects) -> Self {
        let place = objects.name_of(handle).map(|name| Value::Place(name.at(0)));
        let label = Label::of(place.unwrap_or(Value::Memory(Kind::Device)));
        Self { kind: Kind::Device, region: None, label }
    }

    /// The side of a call such as `cudaMemcpyToSymbol` that is a variable.
    fn variable(call: &Call, size: usize, objects: &Objects) -> Option<Self> {
        let symbol = call.pointer(&["symbol"])?;
        Some(match call.variable(symbol, objects) {
            _ if objects.variable_at(symbol).is_some() => {
                Self::linear(Region::flat(symbol + call.number(&["offset"])?, size), objects)
            }
            Some(name) => {
                let label = Label { memory: None, variable: Some(escape(name)), rows: None };
                Self { kind: Kind::Device, region: None, label }
            }
            None => Self::handle(symbol, objects),
        })
    }

    /// Whether it is pageable or pinned memory. Managed memory is the device's as much as the
    /// host's.
    pub fn is_plain_host(&self) -> bool {
        matches!(self.kind, Kind::Pageable | Kind::Pinned)
    }
}

impl Transfer {
    /// The input and the result of the copy, where it has them. Managed memory counts as the host's
    /// side, unless the other side is pageable or pinned.
    pub fn data(&self) -> impl Iterator<Item = Buffer> {
        let Self { source, destination } = self;
        let is_input = source.kind.is_on_host() && !destination.is_plain_host();
        let is_result = destination.is_plain_host()
            || destination.kind == Kind::Managed && !source.is_plain_host();
        let data = |direction: Direction, host: &Side, device: &Side| {
            let region = host.region.filter(|region| region.size() != 0)?;
            let rows = device.region.filter(Region::has_gaps).map(|region| region.rows() as u64);
            Some(Buffer::new(direction, region, host.kind, Label { rows, ..device.label.clone() }))
        };
        let input = is_input.then(|| data(Direction::Input, source, destination));
        let result = is_result.then(|| data(Direction::Result, destination, source));
        [input, result].into_iter().flatten().flatten()
    }

    /// The copy of a graph's node, as the driver describes it.
    pub fn of_driver(copy: &c::CUDA_MEMCPY3D, objects: &Objects) -> Self {
        let extent = Extent { width: copy.WidthInBytes, height: copy.Height, depth: copy.Depth };
        // The two sides' fields have the same types, under other names.
        macro_rules! side {
            ($kind:ident $host:ident $device:ident $array:ident $pitch:ident $rows:ident $($at:ident)+) => {{
                let start = match copy.$kind {
                    c::CUmemorytype::CU_MEMORYTYPE_HOST => copy.$host as usize,
                    _ => copy.$device as usize,
                };
                let (pitch, slice_pitch) = (copy.$pitch, copy.$pitch * copy.$rows);
                let region = Region { start, pitch, slice_pitch, extent }.moved([$(copy.$at),+]);
                match copy.$kind {
                    c::CUmemorytype::CU_MEMORYTYPE_ARRAY => Side::handle(copy.$array as usize, objects),
                    _ => Side::linear(region, objects),
                }
            }};
        }
        Self {
            source: side!(srcMemoryType srcHost srcDevice srcArray srcPitch srcHeight srcXInBytes srcY srcZ),
            destination: side!(dstMemoryType dstHost dstDevice dstArray dstPitch dstHeight dstXInBytes dstY dstZ),
        }
    }

    pub fn of_3d(copy: &c::cudaMemcpy3DParms, objects: &Objects) -> Option<Self> {
        let array = [copy.srcArray, copy.dstArray].into_iter().find(|array| !array.is_null());
        let extent = in_bytes(copy.extent, element_size(array, objects)?);
        let side = |array: c::cudaArray_t, memory: c::cudaPitchedPtr, at: c::cudaPos| {
            let (start, pitch) = (memory.ptr as usize, memory.pitch);
            let region = Region { start, pitch, slice_pitch: pitch * memory.ysize, extent };
            match array.is_null() {
                true => Side::linear(region.moved([at.x, at.y, at.z]), objects),
                false => Side::handle(array as usize, objects),
            }
        };
        let source = side(copy.srcArray, copy.srcPtr, copy.srcPos);
        Some(Self { source, destination: side(copy.dstArray, copy.dstPtr, copy.dstPos) })
    }

    fn of_3d_batch(copy: &c::cudaMemcpy3DBatchOp, objects: &Objects) -> Option<Self> {
        let array = |operand: &c::cudaMemcpy3DOperand| {
            let is_array = operand.type_ == c::cudaMemcpy3DOperandType::cudaMemcpyOperandTypeArray;
            // SAFETY: the tag selects the member.
            if is_array { Some(unsafe { operand.op.array.array }) } else { None }
        };
        let element = element_size(array(&copy.src).or(array(&copy.dst)), objects)?;
        let extent = in_bytes(copy.extent, element);
        let side = |operand: &c::cudaMemcpy3DOperand| {
            if let Some(array) = array(operand) {
                return Side::handle(array as usize, objects);
            }
            // SAFETY: the tag selects the member.
            let memory = unsafe { operand.op.ptr };
            // A length of 0 means that there is no gap.
            let pitch = extent.width.max(memory.rowLength * element);
            let slice_pitch = pitch * extent.height.max(memory.layerHeight);
            Side::linear(Region { start: memory.ptr as usize, pitch, slice_pitch, extent }, objects)
        };
        Some(Self { source: side(&copy.src), destination: side(&copy.dst) })
    }

    /// The copy of a function that has a parameter for each side, as `cudaMemcpy` has.
    fn of_parameters(call: &Call, objects: &Objects) -> Option<Self> {
        let width = call.number(&["count", "width", "size", "ByteCount"])?;
        let extent = Extent { width, height: call.number(&["height"]).unwrap_or(1), depth: 1 };
        let side = |names: &[&str], pitch: &str| match call.field(names).map(|field| &field.ty) {
            None => Side::variable(call, width, objects),
            Some(Type::Address) => {
                let (start, pitch) = (call.pointer(names)?, call.number(&[pitch]).unwrap_or(0));
                Some(Side::linear(Region { start, pitch, slice_pitch: 0, extent }, objects))
            }
            Some(_) => Some(Side::handle(call.pointer(names)?, objects)),
        };
        // In the driver, `srcDevice` is an address. In the runtime it is a device's number, but
        // `src` comes first there.
        let source = side(&["src", "srcHost", "srcDevice"], "spitch")?;
        Some(Self { source, destination: side(&["dst", "dstHost", "dstDevice"], "dpitch")? })
    }
}

/// The copies that a call makes or sets up, or `None` if they cannot be told.
///
/// # Safety
///
/// The call must have just succeeded.
pub unsafe fn transfers(call: &Call, objects: &Objects) -> Option<Vec<Transfer>> {
    if call.function.action() == Action::CopiesBetweenDevices {
        return Some(Vec::new());
    }
    if let Some(copy) = call.pointer(&["p", "pNodeParams"]) {
        return Some(vec![Transfer::of_3d(unsafe { &*(copy as *const _) }, objects)?]);
    }
    if let Some(list) = call.pointer(&["opList", "op"]) {
        let copy = |index: usize| unsafe { &*(list as *const c::cudaMemcpy3DBatchOp).add(index) };
        let count = call.number(&["numOps"]).unwrap_or(1);
        return (0..count).map(|index| Transfer::of_3d_batch(copy(index), objects)).collect();
    }
    if call.field(&["srcs"]).is_none() {
        return Some(vec![Transfer::of_parameters(call, objects)?]);
    }
    let of_batch = |index: usize| {
        let item = |list: &str| call.reader.word(call.pointer(&[list])? + 8 * index);
        let side =
            |list: &str| Some(Side::linear(Region::flat(item(list)?, item("sizes")?), objects));
        Some(Transfer { source: side("srcs")?, destination: side("dsts")? })
    };
    (0..call.number(&["count"])?).map(of_batch).collect()
}

/// The size of what a 3D copy's width counts: the elements of its array, or else bytes.
fn element_size(array: Option<c::cudaArray_t>, objects: &Objects) -> Option<usize> {
    array.map_or(Some(1), |array| objects.element_size(array as usize))
}

fn in_bytes(extent: c::cudaExtent, element: usize) -> Extent {
    Extent { width: extent.width * element, height: extent.height, depth: extent.depth }
}

/// Remembers the size of a new array's elements, in which 3D copies give their widths.
///
/// # Safety
///
/// The call must have just allocated an array.
pub unsafe fn note_element_size(call: &Call, objects: &mut Objects) {
    let array = call.handle("array", Role::Out).or_else(|| call.handle("mipmap", Role::Out));
    let (Some(array), Some(format)) = (array, call.pointer(&["desc"])) else { return };
    let format = unsafe { (format as *const c::cudaChannelFormatDesc).read() };
    // The kinds after `Float` include planar and compressed ones, whose size does not follow from
    // the channels' bits.
    if format.f.0 <= c::cudaChannelFormatKind::cudaChannelFormatKindFloat.0 {
        objects.set_element_size(array, (format.x + format.y + format.z + format.w) as usize / 8);
    }
}
