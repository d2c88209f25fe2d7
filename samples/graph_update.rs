//! Two ways to change a kernel's argument in a graph. A port of `c/graph_update.cu`.
//!
//! The C version of this program that is copied around the web has these faults:
//!
//! - Its `kernelParams = (void **)&da, &db, &dc, &scale` is a comma expression, which stores only
//!   `&da`. Here the field points to an array of all four addresses.
//! - Its second `cudaGraphGetNodes` passes the count by value, and here by pointer.
//! - Its `&params` has become `¶ms`, since `&para` is an HTML entity.
//! - Its `cudaGraphInstantiate` has five arguments, which only C++ accepts since CUDA 12.
//! - It checks no status and no result. Here every one is checked.

#![allow(non_snake_case, non_upper_case_globals)]

use std::ffi::{c_int, c_uint, c_void};
use std::process::exit;
use std::ptr::null_mut;

use cuda_sys::helper_cuda::checkCudaErrors;
use cuda_sys::*;

mod options;

const N: c_uint = 1024;

unsafe extern "C" {
    /// The kernel of `kernels/add.cu`. Its address names it to the runtime.
    ///
    /// # Safety
    ///
    /// Never call it. A launch must give it three arrays of `N` ints in device memory.
    fn addKernel(a: *const c_int, b: *const c_int, c: *mut c_int, scale: c_int);
}

fn report(ha: &[c_int], hb: &[c_int], hc: &[c_int], scale: c_int) {
    for i in 0..N as usize {
        let expected = ha[i] + scale * hb[i];
        if i < 2 {
            println!("Result[{i}] = {} (should be {expected})", hc[i]);
        }
        if hc[i] != expected {
            eprintln!("Mismatch: Result[{i}] is {}, not {expected}", hc[i]);
            exit(1);
        }
    }
}

fn main() {
    let options = options::parse("Changes a kernel's argument in a CUDA graph, in two ways.", "0");

    // SAFETY: each buffer holds `N` ints until it is freed, no handle is used after it is
    // destroyed, and `kernelParams` points to variables that live to the end of the block.
    unsafe {
        checkCudaErrors!(cudaSetDevice(options.device.unwrap_or(0)));

        let [mut ha, mut hb, mut hc] = [[0 as c_int; N as usize]; 3];
        for i in 0..N as usize {
            ha[i] = i as c_int;
            hb[i] = 2 * i as c_int;
        }

        let nbytes = N as usize * size_of::<c_int>();
        let [mut da, mut db, mut dc] = [null_mut::<c_int>(); 3];
        checkCudaErrors!(cudaMalloc((&raw mut da).cast(), nbytes));
        checkCudaErrors!(cudaMalloc((&raw mut db).cast(), nbytes));
        checkCudaErrors!(cudaMalloc((&raw mut dc).cast(), nbytes));
        checkCudaErrors!(cudaMemcpy(da.cast(), ha.as_ptr().cast(), nbytes, cudaMemcpyHostToDevice));
        checkCudaErrors!(cudaMemcpy(db.cast(), hb.as_ptr().cast(), nbytes, cudaMemcpyHostToDevice));

        let mut graph: cudaGraph_t = null_mut();
        let mut graphExec: cudaGraphExec_t = null_mut();
        let mut stream: cudaStream_t = null_mut();
        checkCudaErrors!(cudaStreamCreate(&mut stream));

        let block = dim3::from(256);
        let grid = dim3::from(N.div_ceil(block.x));
        let mut scale: c_int = 1;

        checkCudaErrors!(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        // `<<<>>>` is this: an array of pointers to the arguments, and cudaLaunchKernel.
        let mut kernelParams: [*mut c_void; 4] = [
            (&raw mut da).cast(),
            (&raw mut db).cast(),
            (&raw mut dc).cast(),
            (&raw mut scale).cast(),
        ];
        checkCudaErrors!(cudaLaunchKernel(
            addKernel as *const c_void,
            grid,
            block,
            kernelParams.as_mut_ptr(),
            0,
            stream
        ));
        checkCudaErrors!(cudaStreamEndCapture(stream, &mut graph));
        checkCudaErrors!(cudaGraphInstantiate(&mut graphExec, graph, 0));

        checkCudaErrors!(cudaGraphLaunch(graphExec, stream));
        checkCudaErrors!(cudaStreamSynchronize(stream));
        checkCudaErrors!(cudaMemcpy(
            hc.as_mut_ptr().cast(),
            dc.cast(),
            nbytes,
            cudaMemcpyDeviceToHost
        ));
        report(&ha, &hb, &hc, scale);

        // The first way: capture the whole graph again.
        checkCudaErrors!(cudaGraphDestroy(graph));
        checkCudaErrors!(cudaGraphExecDestroy(graphExec));

        checkCudaErrors!(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        scale = 2;
        let mut kernelParams: [*mut c_void; 4] = [
            (&raw mut da).cast(),
            (&raw mut db).cast(),
            (&raw mut dc).cast(),
            (&raw mut scale).cast(),
        ];
        checkCudaErrors!(cudaLaunchKernel(
            addKernel as *const c_void,
            grid,
            block,
            kernelParams.as_mut_ptr(),
            0,
            stream
        ));
        checkCudaErrors!(cudaStreamEndCapture(stream, &mut graph));
        checkCudaErrors!(cudaGraphInstantiate(&mut graphExec, graph, 0));

        checkCudaErrors!(cudaGraphLaunch(graphExec, stream));
        checkCudaErrors!(cudaStreamSynchronize(stream));
        checkCudaErrors!(cudaMemcpy(
            hc.as_mut_ptr().cast(),
            dc.cast(),
            nbytes,
            cudaMemcpyDeviceToHost
        ));
        println!("After update:");
        report(&ha, &hb, &hc, scale);

        // The second way: find the kernel's node, and change it in the executable graph.
        let mut numNodes: usize = 0;
        checkCudaErrors!(cudaGraphGetNodes(graph, null_mut(), &mut numNodes));
        let nodes: *mut cudaGraphNode_t =
            libc::malloc(numNodes * size_of::<cudaGraphNode_t>()).cast();
        if nodes.is_null() {
            eprintln!("Out of host memory");
            exit(1);
        }
        checkCudaErrors!(cudaGraphGetNodes(graph, nodes, &mut numNodes));

        let mut kernelNode: cudaGraphNode_t = null_mut();
        for i in 0..numNodes {
            let mut type_ = cudaGraphNodeType::default();
            checkCudaErrors!(cudaGraphNodeGetType(*nodes.add(i), &mut type_));
            if type_ == cudaGraphNodeTypeKernel {
                kernelNode = *nodes.add(i);
                break;
            }
        }
        if kernelNode.is_null() {
            eprintln!("The captured graph has no kernel node");
            exit(1);
        }

        scale = 3;
        let mut kernelParams: [*mut c_void; 4] = [
            (&raw mut da).cast(),
            (&raw mut db).cast(),
            (&raw mut dc).cast(),
            (&raw mut scale).cast(),
        ];
        // Rust wants a value here, and `default()` has already zeroed what C needs memset for.
        let mut params = cudaKernelNodeParams::default();
        libc::memset((&raw mut params).cast(), 0, size_of_val(&params));
        params.func = addKernel as *mut c_void;
        params.gridDim = grid;
        params.blockDim = block;
        params.sharedMemBytes = 0;
        params.kernelParams = kernelParams.as_mut_ptr();
        params.extra = null_mut();
        checkCudaErrors!(cudaGraphExecKernelNodeSetParams(graphExec, kernelNode, &params));

        checkCudaErrors!(cudaGraphLaunch(graphExec, stream));
        checkCudaErrors!(cudaStreamSynchronize(stream));
        checkCudaErrors!(cudaMemcpy(
            hc.as_mut_ptr().cast(),
            dc.cast(),
            nbytes,
            cudaMemcpyDeviceToHost
        ));
        println!("After cudaGraphExecKernelNodeSetParams:");
        report(&ha, &hb, &hc, scale);

        libc::free(nodes.cast());
        checkCudaErrors!(cudaGraphExecDestroy(graphExec));
        checkCudaErrors!(cudaGraphDestroy(graph));
        checkCudaErrors!(cudaStreamDestroy(stream));
        checkCudaErrors!(cudaFree(da.cast()));
        checkCudaErrors!(cudaFree(db.cast()));
        checkCudaErrors!(cudaFree(dc.cast()));
    }
}
