// What only the CUDA back end has. As one source file, the tests compile each kernel once.
#include "capture.cu"
#include "copies.cu"
#include "device_areas.cu"
#include "gpus.cu"
#include "memory.cu"
#include "products.cu"
#include "streams.cu"
