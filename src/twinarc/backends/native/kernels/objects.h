// The module's two types. Their sizes are checked when they are made, and never change.
#pragma once

#include "arguments.h"

// Rows of bytes on their way to a product. Only the kernels read or write them.
typedef struct {
    PyObject_HEAD Quantized rows;
    Size width;
    void *memory;
} QuantizedObject;

// A linear layer. It keeps its arrays borrowed.
typedef struct {
    PyObject_HEAD Weights weights;
    Call arrays;
} WeightsObject;

static PyTypeObject *quantized_type, *weights_type;

static void free_object(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

// How a layer rounds its inputs, as operations.Grid has it.
typedef struct {
    Size width;
    float step;
    unsigned char zero;
} Grid;

static int to_grid(PyObject *fields, Grid *grid) {
    return PyArg_Parse(fields, "(nfb)", &grid->width, &grid->step, &grid->zero);
}

// Room for rows of this width, or NULL if the call has failed.
static QuantizedObject *new_quantized(Call *call, Size rows, Size width, Grid grid) {
    if (!require(call, width == grid.width && width <= MOST_INPUTS, "a layer has another width"))
        return NULL;
    const Size stride = round_up(width, LINE);
    void *memory = PyMem_Malloc((size_t)(LINE + rows * (stride + (Size)sizeof(float))));
    QuantizedObject *self = memory ? (void *)PyType_GenericAlloc(quantized_type, 0) : NULL;
    if (!self) {
        PyMem_Free(memory);
        PyErr_NoMemory();
        call->failed = true;
        return NULL;
    }
    uint8_t *levels = (uint8_t *)memory + -(uintptr_t)memory % LINE;
    void *scales = levels + rows * stride;
    self->rows = (Quantized){{levels, rows, stride, stride}, scales, grid.step, grid.zero};
    self->width = width;
    self->memory = memory;
    return self;
}

static Py_ssize_t count_rows(PyObject *self) { return ((QuantizedObject *)self)->rows.levels.rows; }

static void free_quantized(PyObject *self) {
    PyMem_Free(((QuantizedObject *)self)->memory);
    free_object(self);
}

static PyObject *new_weights(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *levels, *sums, *heavy, *scales, *bias;
    Size inputs, outputs;
    if (!PyArg_ParseTuple(args, "OOOOOnn", &levels, &sums, &heavy, &scales, &bias, &inputs,
                          &outputs))
        return NULL;
    WeightsObject *self = (void *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    Call *call = &self->arrays;
    if (require(call, inputs > 0 && inputs <= MOST_INPUTS && outputs > 0 && outputs <= INT32_MAX,
                "a layer's size is out of range")) {
        const Size padded = round_up(outputs, BLOCK), size = padded * round_up(inputs, LINE);
        self->weights = (Weights){.inputs = inputs, .outputs = outputs};
        self->weights.levels = vector(call, levels, INT8, READ, size);
        self->weights.sums = vector(call, sums, INT32, READ, padded);
        self->weights.heavy = vector(call, heavy, UINT8, READ, size / (BLOCK * TWO_GROUPS));
        self->weights.scales = vector(call, scales, FLOAT32, READ, outputs);
        self->weights.bias = vector(call, bias, FLOAT32, READ, outputs);
    }
    if (call->failed)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void free_weights(PyObject *self) {
    give_back(&((WeightsObject *)self)->arrays);
    free_object(self);
}

static int add_types(PyObject *module) {
    static PyType_Slot quantized_slots[] = {
        {Py_sq_length, count_rows}, {Py_tp_dealloc, free_quantized}, {0}};
    static PyType_Slot weights_slots[] = {
        {Py_tp_new, new_weights}, {Py_tp_dealloc, free_weights}, {0}};
    static PyType_Spec quantized = {"_kernels.Quantized", sizeof(QuantizedObject), 0,
                                    Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
                                    quantized_slots};
    static PyType_Spec weights = {"_kernels.Weights", sizeof(WeightsObject), 0,
                                  Py_TPFLAGS_IMMUTABLETYPE, weights_slots};
    const bool made = (quantized_type = (void *)PyType_FromSpec(&quantized)) &&
                      (weights_type = (void *)PyType_FromSpec(&weights));
    if (!made || PyModule_AddType(module, quantized_type) < 0)
        return -1;
    return PyModule_AddType(module, weights_type);
}
