// The kernels as a Python module, on the stable ABI. _kernels.pyi has their signatures.
//
// Each function checks its arrays against each other, and then works without the interpreter's
// lock. The first argument is what `kind` returned.
#include "objects.h"

#include <stdlib.h>

#define UNLOCKED(call, work)                                                                       \
    if (!(call).failed) {                                                                          \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        work;                                                                                      \
        PyEval_RestoreThread(thread);                                                              \
    }

static const char CAPSULE[] = "twinarc kernels";

static int to_kernels(PyObject *capsule, const Kernels **kernels) {
    return (*kernels = PyCapsule_GetPointer(capsule, CAPSULE)) != NULL;
}

// What sentences.h asks for. The caller frees it.
static float *scratch_for(Call *call, Size width, Sentences sentences) {
    if (call->failed)
        return NULL;
    Size vectors = round_up(width, WIDEST_VECTOR) + round_up(sentences.longest, WIDEST_VECTOR);
    float *scratch = aligned_alloc(LINE, (size_t)vectors * WIDEST_VECTOR * sizeof(float));
    if ((call->failed = !scratch))
        PyErr_NoMemory();
    return scratch;
}

static PyObject *py_kind(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name;
    if (!PyArg_ParseTuple(args, "s", &name))
        return NULL;
    const Kernels *kernels = kernels_named(name);
    return kernels ? PyCapsule_New((void *)kernels, CAPSULE, NULL) : Py_NewRef(Py_None);
}

static PyObject *py_bytes_to_line(PyObject *Py_UNUSED(module), PyObject *array) {
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_SIMPLE) < 0)
        return NULL;
    const size_t gap = -(uintptr_t)view.buf % LINE;
    PyBuffer_Release(&view);
    return PyLong_FromSize_t(gap);
}

static PyObject *py_pack(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *matrix_array, *levels_array, *sums_array, *heavy_array;
    if (!PyArg_ParseTuple(args, "OOOO", &matrix_array, &levels_array, &sums_array, &heavy_array))
        return NULL;
    Call call = {0};
    Matrix plain = any_matrix(&call, matrix_array, INT8, READ);
    require(&call, plain.rows > 0 && plain.rows <= MOST_INPUTS, "a layer's size is out of range");
    Size padded = round_up(plain.columns, BLOCK), size = padded * round_up(plain.rows, LINE);
    int8_t *levels = vector(&call, levels_array, INT8, WRITE, size);
    int32_t *sums = vector(&call, sums_array, INT32, WRITE, padded);
    uint8_t *heavy = vector(&call, heavy_array, UINT8, WRITE, size / (BLOCK * TWO_GROUPS));
    bool fits = true;
    UNLOCKED(call, fits = pack(plain, levels, sums, heavy));
    require(&call, fits, "a weight has more than 7 bits");
    return end_call(&call, NULL);
}

static Product product_of(Call *call, QuantizedObject *x, WeightsObject *layer, int activation) {
    require(call, x->width == layer->weights.inputs, "a layer has another width");
    require(call, activation >= 0 && activation < ACTIVATIONS, "no such activation");
    return (Product){.x = x->rows, .weights = layer->weights, .activation = (Activation)activation};
}

static PyObject *py_product(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    QuantizedObject *x;
    WeightsObject *layer;
    PyObject *out;
    int activation, add;
    if (!PyArg_ParseTuple(args, "O&O!O!ipO", to_kernels, &kernels, quantized_type, &x, weights_type,
                          &layer, &activation, &add, &out))
        return NULL;
    Call call = {0};
    Product p = product_of(&call, x, layer, activation);
    p.floats = matrix(&call, out, FLOAT32, WRITE, p.x.levels.rows, p.weights.outputs);
    p.output = add ? ADDED_FLOATS : FLOATS;
    UNLOCKED(call, kernels->product(&p));
    return end_call(&call, NULL);
}

static PyObject *py_quantized_product(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    QuantizedObject *x;
    WeightsObject *layer;
    int activation;
    Grid grid;
    if (!PyArg_ParseTuple(args, "O&O!O!iO&", to_kernels, &kernels, quantized_type, &x, weights_type,
                          &layer, &activation, to_grid, &grid))
        return NULL;
    Call call = {0};
    Product p = product_of(&call, x, layer, activation);
    require(&call, grid.step > 0, "a product's levels need a fixed step");
    QuantizedObject *out = new_quantized(&call, p.x.levels.rows, p.weights.outputs, grid);
    if (out)
        p.quantized = out->rows;
    p.output = LEVELS;
    UNLOCKED(call, kernels->product(&p));
    return end_call(&call, out);
}

static PyObject *py_add_bilinear(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    QuantizedObject *x;
    WeightsObject *layer;
    PyObject *factors, *total;
    if (!PyArg_ParseTuple(args, "O&O!O!OO", to_kernels, &kernels, quantized_type, &x, weights_type,
                          &layer, &factors, &total))
        return NULL;
    Call call = {0};
    Product p = product_of(&call, x, layer, IDENTITY);
    p.factors = any_matrix(&call, factors, FLOAT32, READ);
    p.floats = any_matrix(&call, total, FLOAT32, WRITE);
    p.output = BILINEAR;
    require(&call, p.floats.columns % BLOCK == 0, "the totals are not whole blocks");
    require(&call,
            p.factors.rows == p.x.levels.rows && p.floats.rows == p.x.levels.rows &&
                p.factors.columns * p.floats.columns == p.weights.outputs,
            "a matrix has the wrong shape");
    UNLOCKED(call, kernels->product(&p));
    return end_call(&call, NULL);
}

static PyObject *py_quantize(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    PyObject *x_array;
    Grid grid;
    if (!PyArg_ParseTuple(args, "O&OO&", to_kernels, &kernels, &x_array, to_grid, &grid))
        return NULL;
    Call call = {0};
    Matrix x = any_matrix(&call, x_array, FLOAT32, READ);
    QuantizedObject *out = new_quantized(&call, x.rows, x.columns, grid);
    UNLOCKED(call, kernels->quantize(x, out->rows));
    return end_call(&call, out);
}

static PyObject *py_quantize_neighbours(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    PyObject *x_array, *before_array, *after_array;
    Size dilation;
    Grid grid;
    if (!PyArg_ParseTuple(args, "O&OOOnO&", to_kernels, &kernels, &x_array, &before_array,
                          &after_array, &dilation, to_grid, &grid))
        return NULL;
    Call call = {0};
    require(&call, dilation > 0, "a dilation is not positive");
    Matrix x = any_matrix(&call, x_array, FLOAT32, READ);
    const int64_t *before = vector(&call, before_array, INT64, READ, x.rows);
    const int64_t *after = vector(&call, after_array, INT64, READ, x.rows);
    QuantizedObject *out = new_quantized(&call, x.rows, 3 * x.columns, grid);
    UNLOCKED(call, kernels->quantize_neighbours(x, before, after, dilation, out->rows));
    return end_call(&call, out);
}

static PyObject *py_layer_norm(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    PyObject *x_array, *gain_array, *bias_array;
    float epsilon;
    Grid grid = {0};
    if (!PyArg_ParseTuple(args, "O&OOOf|O&", to_kernels, &kernels, &x_array, &gain_array,
                          &bias_array, &epsilon, to_grid, &grid))
        return NULL;
    Call call = {0};
    Matrix x = any_matrix(&call, x_array, FLOAT32, WRITE);
    const float *gain = vector(&call, gain_array, FLOAT32, READ, x.columns);
    const float *bias = vector(&call, bias_array, FLOAT32, READ, x.columns);
    QuantizedObject *out = grid.width ? new_quantized(&call, x.rows, x.columns, grid) : NULL;
    UNLOCKED(call, kernels->layer_norm(x, gain, bias, epsilon, out ? out->rows : (Quantized){0}));
    return end_call(&call, out);
}

static PyObject *py_look_up(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    PyObject *table_array, *scales_array, *indices_array, *out_array;
    int bytes, add;
    if (!PyArg_ParseTuple(args, "O&OpOOpO", to_kernels, &kernels, &table_array, &bytes,
                          &scales_array, &indices_array, &add, &out_array))
        return NULL;
    Call call = {0};
    Matrix table = any_matrix(&call, table_array, bytes ? INT8 : FLOAT32, READ);
    const float *scales = vector(&call, scales_array, FLOAT32, READ, table.rows);
    Matrix chosen = indices(&call, indices_array, table.rows);
    Matrix out =
        matrix(&call, out_array, FLOAT32, WRITE, chosen.rows, chosen.columns * table.columns);
    UNLOCKED(call, kernels->look_up(table, bytes, scales, chosen, add, out));
    return end_call(&call, NULL);
}

static PyObject *py_add_scaled(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    PyObject *x_array, *total_array;
    float factor;
    if (!PyArg_ParseTuple(args, "O&OfO", to_kernels, &kernels, &x_array, &factor, &total_array))
        return NULL;
    Call call = {0};
    Matrix x = any_matrix(&call, x_array, FLOAT32, READ);
    Matrix total = matrix(&call, total_array, FLOAT32, WRITE, x.rows, x.columns);
    UNLOCKED(call, kernels->add_scaled(x, factor, total));
    return end_call(&call, NULL);
}

static PyObject *py_attend(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    PyObject *queries_array, *keys_array, *values_array, *offsets, *out_array;
    Size heads;
    float scale;
    if (!PyArg_ParseTuple(args, "O&OOOOnfO", to_kernels, &kernels, &queries_array, &keys_array,
                          &values_array, &offsets, &heads, &scale, &out_array))
        return NULL;
    Call call = {0};
    Matrix queries = any_matrix(&call, queries_array, FLOAT32, READ);
    Matrix keys = matrix(&call, keys_array, FLOAT32, READ, queries.rows, queries.columns);
    Matrix values = any_matrix(&call, values_array, FLOAT32, READ);
    require(&call, values.rows == queries.rows, "a matrix has the wrong shape");
    require(&call, heads > 0 && keys.columns % heads == 0 && values.columns % heads == 0,
            "the heads do not divide the width");
    Matrix out = matrix(&call, out_array, FLOAT32, WRITE, values.rows, values.columns);
    Sentences spans = sentences(&call, offsets, queries.rows);
    float *scratch = scratch_for(&call, keys.columns, spans);
    UNLOCKED(call, kernels->attend(queries, keys, values, spans, heads, scale, scratch, out));
    free(scratch);
    return end_call(&call, NULL);
}

static PyObject *py_pair_products(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    PyObject *left_array, *right_array, *offsets, *out_array;
    float scale;
    if (!PyArg_ParseTuple(args, "O&OOOfO", to_kernels, &kernels, &left_array, &right_array,
                          &offsets, &scale, &out_array))
        return NULL;
    Call call = {0};
    Matrix left = any_matrix(&call, left_array, FLOAT32, READ);
    Matrix right = matrix(&call, right_array, FLOAT32, READ, left.rows, left.columns);
    Sentences spans = sentences(&call, offsets, left.rows);
    float *out = vector(&call, out_array, FLOAT32, WRITE, spans.pairs);
    float *scratch = scratch_for(&call, left.columns, spans);
    UNLOCKED(call, kernels->pair_products(left, right, spans, scale, scratch, out));
    free(scratch);
    return end_call(&call, NULL);
}

static PyObject *py_add_softmax(PyObject *Py_UNUSED(module), PyObject *args) {
    const Kernels *kernels;
    PyObject *logits_array, *offsets, *total_array;
    float log_weight;
    if (!PyArg_ParseTuple(args, "O&OOfO", to_kernels, &kernels, &logits_array, &offsets,
                          &log_weight, &total_array))
        return NULL;
    Call call = {0};
    Sentences spans = sentences(&call, offsets, -1);
    const float *logits = vector(&call, logits_array, FLOAT32, READ, spans.pairs);
    float *total = vector(&call, total_array, FLOAT32, WRITE, spans.pairs);
    UNLOCKED(call, kernels->add_softmax(logits, spans, log_weight, total));
    return end_call(&call, NULL);
}

static PyMethodDef functions[] = {
    {"kind", py_kind, METH_VARARGS, NULL},
    {"bytes_to_line", py_bytes_to_line, METH_O, NULL},
    {"pack", py_pack, METH_VARARGS, NULL},
    {"product", py_product, METH_VARARGS, NULL},
    {"quantized_product", py_quantized_product, METH_VARARGS, NULL},
    {"add_bilinear", py_add_bilinear, METH_VARARGS, NULL},
    {"quantize", py_quantize, METH_VARARGS, NULL},
    {"quantize_neighbours", py_quantize_neighbours, METH_VARARGS, NULL},
    {"layer_norm", py_layer_norm, METH_VARARGS, NULL},
    {"look_up", py_look_up, METH_VARARGS, NULL},
    {"add_scaled", py_add_scaled, METH_VARARGS, NULL},
    {"attend", py_attend, METH_VARARGS, NULL},
    {"pair_products", py_pair_products, METH_VARARGS, NULL},
    {"add_softmax", py_add_softmax, METH_VARARGS, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__kernels(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kernels", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && add_types(module) < 0)
        Py_CLEAR(module);
    return module;
}
