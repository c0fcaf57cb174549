// One kind of kernels. The build defines its name KIND, its LANES, and VNNI or AMX if it has them.
#include "product.h"
#include "rows.h"
#include "sentences.h"

const Kernels KIND = {
    .product = product,
    .quantize = quantize,
    .quantize_neighbours = quantize_neighbours,
    .layer_norm = layer_norm,
    .look_up = look_up,
    .add_scaled = add_scaled,
    .attend = attend,
    .pair_products = pair_products,
    .add_softmax = add_softmax,
};
