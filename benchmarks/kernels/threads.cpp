// For engine_speed.py. Each thread makes two loads and a store for each of its elements.
__global__ void add(const float* x, const float* y, float* sum, uint32_t count, uint32_t step) {
    for (uint32_t at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += gridDim.x * blockDim.x)
        sum[at] = x[at] + y[at * step % count];
}
