//! Two ways to change a kernel's argument in a graph. A port of `c/graph_update.cu`.

#![allow(non_snake_case, non_upper_case_globals)]

use std::ffi::{c_int, c_void};
use std::process::exit;
use std::ptr::null_mut;

use cuda_sys::*;

#[macro_use]
mod helper;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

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
    let options =
        helper::options::parse("Changes a kernel's argument in a CUDA graph, in two ways.", "0");

    // SAFETY: each buffer holds `N` ints until it is freed, no handle is used after it is
    // destroyed, and `kernelParams` points to variables that live to the end of the block.
    unsafe {
        check!(cudaSetDevice(options.device.unwrap_or(0)));

        let [mut ha, mut hb, mut hc] = [[0 as c_int; N as usize]; 3];
        for i in 0..N as usize {
            ha[i] = i as c_int;
            hb[i] = 2 * i as c_int;
        }

        let nbytes = N as usize * size_of::<c_int>();
        let [mut da, mut db, mut dc] = [null_mut::<c_int>(); 3];
        check!(cudaMalloc((&raw mut da).cast(), nbytes));
        check!(cudaMalloc((&raw mut db).cast(), nbytes));
        check!(cudaMalloc((&raw mut dc).cast(), nbytes));
        check!(cudaMemcpy(da.cast(), ha.as_ptr().cast(), nbytes, cudaMemcpyHostToDevice));
        check!(cudaMemcpy(db.cast(), hb.as_ptr().cast(), nbytes, cudaMemcpyHostToDevice));

        let mut graph: cudaGraph_t = null_mut();
        let mut graphExec: cudaGraphExec_t = null_mut();
        let mut stream: cudaStream_t = null_mut();
        check!(cudaStreamCreate(&mut stream));

        let block = dim3::from(256);
        let grid = dim3::from(N.div_ceil(block.x));
        let mut scale: c_int = 1;

        check!(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        // `<<<>>>` is this: an array of pointers to the arguments, and cudaLaunchKernel.
        let mut kernelParams: [*mut c_void; 4] = [
            (&raw mut da).cast(),
            (&raw mut db).cast(),
            (&raw mut dc).cast(),
            (&raw mut scale).cast(),
        ];
        check!(cudaLaunchKernel(
            addKernel as *const c_void,
            grid,
            block,
            kernelParams.as_mut_ptr(),
            0,
            stream
        ));
        check!(cudaStreamEndCapture(stream, &mut graph));
        check!(cudaGraphInstantiate(&mut graphExec, graph, 0));

        check!(cudaGraphLaunch(graphExec, stream));
        check!(cudaStreamSynchronize(stream));
        check!(cudaMemcpy(hc.as_mut_ptr().cast(), dc.cast(), nbytes, cudaMemcpyDeviceToHost));
        report(&ha, &hb, &hc, scale);

        // The first way: capture the whole graph again.
        check!(cudaGraphDestroy(graph));
        check!(cudaGraphExecDestroy(graphExec));

        check!(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        scale = 2;
        let mut kernelParams: [*mut c_void; 4] = [
            (&raw mut da).cast(),
            (&raw mut db).cast(),
            (&raw mut dc).cast(),
            (&raw mut scale).cast(),
        ];
        check!(cudaLaunchKernel(
            addKernel as *const c_void,
            grid,
            block,
            kernelParams.as_mut_ptr(),
            0,
            stream
        ));
        check!(cudaStreamEndCapture(stream, &mut graph));
        check!(cudaGraphInstantiate(&mut graphExec, graph, 0));

        check!(cudaGraphLaunch(graphExec, stream));
        check!(cudaStreamSynchronize(stream));
        check!(cudaMemcpy(hc.as_mut_ptr().cast(), dc.cast(), nbytes, cudaMemcpyDeviceToHost));
        println!("After update:");
        report(&ha, &hb, &hc, scale);

        // The second way: find the kernel's node, and change it in the executable graph.
        let mut numNodes: usize = 0;
        check!(cudaGraphGetNodes(graph, null_mut(), &mut numNodes));
        let nodes: *mut cudaGraphNode_t =
            libc::malloc(numNodes * size_of::<cudaGraphNode_t>()).cast();
        if nodes.is_null() {
            eprintln!("Out of host memory");
            exit(1);
        }
        check!(cudaGraphGetNodes(graph, nodes, &mut numNodes));

        let mut kernelNode: cudaGraphNode_t = null_mut();
        for i in 0..numNodes {
            let mut type_ = cudaGraphNodeType::default();
            check!(cudaGraphNodeGetType(*nodes.add(i), &mut type_));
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
        check!(cudaGraphExecKernelNodeSetParams(graphExec, kernelNode, &params));

        check!(cudaGraphLaunch(graphExec, stream));
        check!(cudaStreamSynchronize(stream));
        check!(cudaMemcpy(hc.as_mut_ptr().cast(), dc.cast(), nbytes, cudaMemcpyDeviceToHost));
        println!("After cudaGraphExecKernelNodeSetParams:");
        report(&ha, &hb, &hc, scale);

        libc::free(nodes.cast());
        check!(cudaGraphExecDestroy(graphExec));
        check!(cudaGraphDestroy(graph));
        check!(cudaStreamDestroy(stream));
        check!(cudaFree(da.cast()));
        check!(cudaFree(db.cast()));
        check!(cudaFree(dc.cast()));
    }
}
