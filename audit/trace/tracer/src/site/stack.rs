//! The return addresses on the current thread's stack.

use std::ffi::c_void;

use crate::c;

/// Enough to get out of Thrust in a build that inlines nothing.
const MOST_FRAMES: usize = 64;

#[derive(PartialEq)]
pub struct Stack {
    /// From the innermost.
    frames: Vec<Frame>,
    /// Whether each return address lies in its `slot`, as on x86-64.
    has_slots: bool,
}

#[derive(PartialEq)]
struct Frame {
    return_address: usize,
    /// The address just below the frame, where a call instruction pushes the return address.
    slot: usize,
}

impl Stack {
    /// The frames of the callers of the function that has a variable at `depth`.
    pub fn above(depth: usize) -> Self {
        /// # Safety
        ///
        /// `frames` must point to a `Vec<Frame>`, and `context` be the unwinder's.
        unsafe extern "C" fn add(
            context: *mut c::_Unwind_Context,
            frames: *mut c_void,
        ) -> c::_Unwind_Reason_Code {
            let frames = unsafe { &mut *frames.cast::<Vec<Frame>>() };
            let return_address = unsafe { c::_Unwind_GetIP(context) } as usize;
            let slot = (unsafe { c::_Unwind_GetCFA(context) } as usize).wrapping_sub(8);
            frames.push(Frame { return_address, slot });
            match frames.len() {
                MOST_FRAMES.. => c::_Unwind_Reason_Code::_URC_END_OF_STACK,
                _ => c::_Unwind_Reason_Code::_URC_NO_REASON,
            }
        }
        let mut frames = Vec::<Frame>::new();
        // SAFETY: `add` gets what it needs.
        unsafe { c::_Unwind_Backtrace(Some(add), (&raw mut frames).cast()) };
        frames.retain(|frame| frame.return_address != 0 && frame.slot > depth);
        // SAFETY: the slots are in the frames of this function's callers.
        let has_slots = frames.iter().all(|frame| unsafe { frame.is_current() });
        Self { frames, has_slots }
    }

    /// Whether the thread has these frames now, which is checked without unwinding. A return
    /// address fixes the size of the frame above it, and so the place of the next return address.
    ///
    /// # Safety
    ///
    /// The caller must be the function that called `above`, with its frame at the same address.
    pub unsafe fn is_current(&self) -> bool {
        self.has_slots && self.frames.iter().all(|frame| unsafe { frame.is_current() })
    }

    pub fn return_addresses(&self) -> impl Iterator<Item = usize> {
        self.frames.iter().map(|frame| frame.return_address)
    }
}

impl Frame {
    /// # Safety
    ///
    /// The slot must be on the thread's stack.
    unsafe fn is_current(&self) -> bool {
        unsafe { (self.slot as *const usize).read_volatile() == self.return_address }
    }
}
