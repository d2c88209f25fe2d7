// Two ways to change a kernel's argument in a graph. The twin of ../graph_update.rs,
// which says how both differ from the version that is copied around the web.
//
//     nvcc samples/c/graph_update.cu -o graph_update_c

#include "../../kernels/add.cu"
#include "helper.h"

static void report(const int *ha, const int *hb, const int *hc, int scale) {
    for (unsigned int i = 0; i < N; i++) {
        int expected = ha[i] + scale * hb[i];
        if (i < 2) {
            printf("Result[%u] = %d (should be %d)\n", i, hc[i], expected);
        }
        if (hc[i] != expected) {
            fprintf(stderr, "Mismatch: Result[%u] is %d, not %d\n", i, hc[i], expected);
            exit(1);
        }
    }
}

int main(int argc, char **argv) {
    CHECK(cudaSetDevice(requestedDevice(argc, argv, 0)));

    int ha[N], hb[N], hc[N];
    for (unsigned int i = 0; i < N; i++) {
        ha[i] = i;
        hb[i] = 2 * i;
    }

    size_t nbytes = N * sizeof(int);
    int *da, *db, *dc;
    CHECK(cudaMalloc((void **)&da, nbytes));
    CHECK(cudaMalloc((void **)&db, nbytes));
    CHECK(cudaMalloc((void **)&dc, nbytes));
    CHECK(cudaMemcpy(da, ha, nbytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(db, hb, nbytes, cudaMemcpyHostToDevice));

    cudaGraph_t graph;
    cudaGraphExec_t graphExec;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));

    dim3 block(256);
    dim3 grid((N + block.x - 1) / block.x);
    int scale = 1;

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    addKernel<<<grid, block, 0, stream>>>(da, db, dc, scale);
    CHECK(cudaGetLastError());
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&graphExec, graph, 0));

    CHECK(cudaGraphLaunch(graphExec, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemcpy(hc, dc, nbytes, cudaMemcpyDeviceToHost));
    report(ha, hb, hc, scale);

    // The first way: capture the whole graph again.
    CHECK(cudaGraphDestroy(graph));
    CHECK(cudaGraphExecDestroy(graphExec));

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    scale = 2;
    addKernel<<<grid, block, 0, stream>>>(da, db, dc, scale);
    CHECK(cudaGetLastError());
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&graphExec, graph, 0));

    CHECK(cudaGraphLaunch(graphExec, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemcpy(hc, dc, nbytes, cudaMemcpyDeviceToHost));
    printf("After update:\n");
    report(ha, hb, hc, scale);

    // The second way: find the kernel's node, and change it in the executable graph.
    size_t numNodes = 0;
    CHECK(cudaGraphGetNodes(graph, NULL, &numNodes));
    cudaGraphNode_t *nodes = (cudaGraphNode_t *)malloc(numNodes * sizeof(cudaGraphNode_t));
    if (nodes == NULL) {
        fprintf(stderr, "Out of host memory\n");
        exit(1);
    }
    CHECK(cudaGraphGetNodes(graph, nodes, &numNodes));

    cudaGraphNode_t kernelNode = NULL;
    for (size_t i = 0; i < numNodes; i++) {
        enum cudaGraphNodeType type;
        CHECK(cudaGraphNodeGetType(nodes[i], &type));
        if (type == cudaGraphNodeTypeKernel) {
            kernelNode = nodes[i];
            break;
        }
    }
    if (kernelNode == NULL) {
        fprintf(stderr, "The captured graph has no kernel node\n");
        exit(1);
    }

    scale = 3;
    void *kernelParams[4] = {&da, &db, &dc, &scale};
    struct cudaKernelNodeParams params;
    memset((void *)&params, 0, sizeof params);
    params.func = (void *)addKernel;
    params.gridDim = grid;
    params.blockDim = block;
    params.sharedMemBytes = 0;
    params.kernelParams = kernelParams;
    params.extra = NULL;
    CHECK(cudaGraphExecKernelNodeSetParams(graphExec, kernelNode, &params));

    CHECK(cudaGraphLaunch(graphExec, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemcpy(hc, dc, nbytes, cudaMemcpyDeviceToHost));
    printf("After cudaGraphExecKernelNodeSetParams:\n");
    report(ha, hb, hc, scale);

    free(nodes);
    CHECK(cudaGraphExecDestroy(graphExec));
    CHECK(cudaGraphDestroy(graph));
    CHECK(cudaStreamDestroy(stream));
    CHECK(cudaFree(da));
    CHECK(cudaFree(db));
    CHECK(cudaFree(dc));
    return EXIT_SUCCESS;
}
