//! Which executable or shared library an address of code lies in.

use std::ffi::{CStr, OsStr, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::c;
use crate::memory::Reader;

/// How the file names of NVIDIA's libraries begin, after `lib`.
const LIBRARIES: &str = "cublas cudnn cudss cufft cufile curand cusolver cusparse cutensor nccl npp \
                         nvblas nvcomp nvinfer nvjpeg nvshmem";
/// The files, up to `.so`, that belong neither to the program nor to one of those libraries.
const PLUMBING: &str = "tracer libcupti libcuda libcudart libc libpthread libstdc++ libgcc_s";

/// Whose code a file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Program,
    /// One of `LIBRARIES`.
    Library,
    /// One of `PLUMBING`.
    Plumbing,
}

/// An address of code, and what the loader knows about it.
pub struct Code {
    pub owner: Owner,
    pub file: PathBuf,
    /// The address as the file's own symbols and debug information have it.
    pub offset: usize,
    address: usize,
    /// The exported function that holds it.
    function: Option<String>,
}

impl Code {
    pub fn at(address: usize) -> Option<Self> {
        // SAFETY: the outputs are live locals, and the loader's strings and map stay with the code.
        let (name, bias, function) = unsafe {
            let (mut info, mut map) = (std::mem::zeroed(), std::ptr::null_mut());
            if c::dladdr1(address as _, &mut info, &mut map, c::RTLD_DL_LINKMAP.0 as c_int) == 0 {
                return None;
            }
            let map = &*map.cast::<c::link_map>();
            let function = info.dli_sname.as_ref().map(|name| CStr::from_ptr(name));
            (CStr::from_ptr(map.l_name), map.l_addr as usize, function)
        };
        // The program's own file has no name here.
        let name = if name.is_empty() { c"/proc/self/exe" } else { name };
        let name = Path::new(OsStr::from_bytes(name.to_bytes()));
        Some(Self {
            owner: owner(&name.file_name()?.to_string_lossy()),
            file: name.canonicalize().unwrap_or_else(|_| name.to_owned()),
            offset: address - bias,
            address,
            function: function.map(|name| name.to_string_lossy().into_owned()),
        })
    }

    /// What the trace calls this code: its function's name, or else its file's.
    pub fn label(&self) -> String {
        let file = self.file.file_name().unwrap_or_default().to_string_lossy();
        let label = self.function.as_deref().unwrap_or(&file);
        label.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_').collect()
    }

    /// For a return address, the exported function that the instruction before it called.
    ///
    /// Only x86-64's two usual ways to call into another file are known. One calls through the
    /// global offset table, and the other directly. Either may reach a stub that jumps through a table.
    pub fn callee(&self) -> Option<Self> {
        let before: [u8; 6] =
            bytes_at(self.address - 6).filter(|_| cfg!(target_arch = "x86_64"))?;
        let target = match before {
            // `call *distance(%rip)`
            [0xff, 0x15, distance @ ..] => {
                Reader::CAREFUL.word(target_of(self.address, distance))?
            }
            // `call distance`
            [_, 0xe8, distance @ ..] => target_of(self.address, distance),
            _ => return None,
        };
        let code = Self::at(target)?;
        let code =
            if code.owner == Owner::Library { code } else { Self::at(behind_stub(target)?)? };
        code.function.is_some().then_some(code)
    }
}

/// Where a stub jumps to. Its `jmp *distance(%rip)` may follow `endbr64` and `bnd`.
fn behind_stub(stub: usize) -> Option<usize> {
    for at in [stub, stub + 4, stub + 5] {
        if let [0xff, 0x25, distance @ ..] = bytes_at::<6>(at)? {
            return Reader::CAREFUL.word(target_of(at + 6, distance));
        }
    }
    None
}

fn owner(file: &str) -> Owner {
    let stem = file.split_once(".so").map_or("", |(stem, _)| stem);
    let library = stem.strip_prefix("lib").unwrap_or_default();
    if PLUMBING.split(' ').any(|name| name == stem) {
        Owner::Plumbing
    } else if LIBRARIES.split(' ').any(|start| library.starts_with(start)) {
        Owner::Library
    } else {
        Owner::Program
    }
}

fn bytes_at<const N: usize>(address: usize) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    Reader::CAREFUL.copy(address, &mut bytes).map(|()| bytes)
}

/// The address that an instruction refers to by its distance from the instruction's `end`.
fn target_of(end: usize, distance: [u8; 4]) -> usize {
    end.wrapping_add_signed(i32::from_le_bytes(distance) as isize)
}
