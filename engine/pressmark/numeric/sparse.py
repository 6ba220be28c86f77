"""Row operations and products on float32 CSR matrices, for Python code and for numba kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.jit import jit_inline, jit_kernel
from pressmark.numeric.parallel import map_parallel, split_rows_by_cost
from pressmark.progress import NO_PROGRESS, Progress

type CsrMatrix = csr_array[np.float32, tuple[int, int]]


class CsrArrays(NamedTuple):
    """The arrays of a CSR matrix. Indices are unsigned, so numba omits its check for negative indices."""

    indptr: IntArray
    indices: IntArray
    data: FloatArray


def get_csr_arrays(matrix: CsrMatrix) -> CsrArrays:
    return CsrArrays(as_unsigned(matrix.indptr), as_unsigned(matrix.indices), matrix.data)


def as_unsigned(indices: IntArray) -> IntArray:
    """Return `indices` as uint32; a view if they are 32 bits wide."""
    return indices.view(np.uint32) if indices.itemsize == 4 else indices.astype(np.uint32)


def make_csr(indptr: IntArray, indices: IntArray, data: FloatArray, column_count: int) -> CsrMatrix:
    """Return a float32 CSR matrix with int32 indices. It shares memory with arguments of the right width."""
    index_arrays = (
        array.view(np.int32) if array.itemsize == 4 else array.astype(np.int32) for array in (indices, indptr)
    )
    return csr_array((data.astype(np.float32, copy=False), *index_arrays), shape=(len(indptr) - 1, column_count))


def make_indicator_matrix(rows: Sequence[Sequence[int]], column_count: int) -> CsrMatrix:
    """Return a (len(rows), column_count) matrix with a 1 in each column that a row lists."""
    columns = np.array([column for row in rows for column in row], np.int32)
    return make_csr(
        lengths_to_indptr(np.fromiter(map(len, rows), np.int32)),
        columns,
        np.ones(len(columns), np.float32),
        column_count,
    )


def lengths_to_indptr(row_lengths: IntArray | BoolArray) -> IntArray:
    """Return the CSR index pointer for rows with `row_lengths` entries."""
    indptr = np.zeros(len(row_lengths) + 1, np.int32)
    np.cumsum(row_lengths, out=indptr[1:])
    return indptr


def get_row_indices(indptr: IntArray) -> IntArray:
    """Return the row index of each entry."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))


def replace_data(matrix: CsrMatrix, data: FloatArray) -> CsrMatrix:
    """Return a matrix with the sparsity pattern of `matrix` and the values `data`."""
    return make_csr(matrix.indptr, matrix.indices, data, matrix.shape[1])


def binarize_matrix(matrix: CsrMatrix) -> CsrMatrix:
    """Return a matrix with a 1 for each stored entry of `matrix`."""
    return replace_data(matrix, np.ones(matrix.nnz, np.float32))


def filter_indptr(indptr: IntArray, mask: BoolArray) -> IntArray:
    """Return the index pointer that results from keeping the entries where `mask` is true."""
    return np.searchsorted(np.flatnonzero(mask), indptr).astype(np.int32)


def filter_entries(matrix: CsrMatrix, mask: BoolArray) -> CsrMatrix:
    """Return `matrix` with only the stored entries where `mask`, of shape (nnz,), is true."""
    return make_csr(filter_indptr(matrix.indptr, mask), matrix.indices[mask], matrix.data[mask], matrix.shape[1])


def transpose_csr(matrix: CsrMatrix) -> CsrMatrix:
    return matrix.T.tocsr()


def stack_rows(matrices: Sequence[CsrMatrix]) -> CsrMatrix:
    indptr = lengths_to_indptr(np.concatenate([np.diff(matrix.indptr) for matrix in matrices]))
    columns = np.concatenate([matrix.indices for matrix in matrices])
    return make_csr(indptr, columns, np.concatenate([matrix.data for matrix in matrices]), matrices[0].shape[1])


def reduce_rows[NumericArray: (FloatArray, IntArray)](
    operation: np.ufunc, indptr: IntArray, values: NumericArray
) -> NumericArray:
    """Return `operation` (such as `np.add`) reduced over each row's `values`; 0 for an empty row."""
    result = np.zeros(len(indptr) - 1, values.dtype)
    is_nonempty = indptr[:-1] < indptr[1:]
    result[is_nonempty] = operation.reduceat(values, indptr[:-1][is_nonempty])
    return result


@jit_kernel
def _row_maxima_kernel(indptr: IntArray, values: FloatArray, out: FloatArray) -> None:
    for row in range(len(out)):
        for entry in range(indptr[row], indptr[row + 1]):
            out[row] = max(out[row], values[entry])


def compute_row_maxima(indptr: IntArray, values: FloatArray) -> FloatArray:
    """Return each row's maximum, clipped below at 0. For short rows this is much faster than `reduce_rows`."""
    out = np.zeros(len(indptr) - 1, np.float32)
    _row_maxima_kernel(as_unsigned(indptr), np.ascontiguousarray(values, np.float32), out)
    return out


def sum_rows(matrix: CsrMatrix) -> FloatArray:
    return reduce_rows(np.add, matrix.indptr, matrix.data)


def scale_rows(matrix: CsrMatrix, factors: FloatArray) -> CsrMatrix:
    return replace_data(matrix, matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr)))


def compute_row_norms(matrix: CsrMatrix) -> FloatArray:
    """Return the L2 norm of each row."""
    return np.sqrt(reduce_rows(np.add, matrix.indptr, matrix.data**2))


def invert_nonzero(values: FloatArray | IntArray) -> FloatArray:
    """Return 1 / `values` as float32, with 0 where a value is 0."""
    return np.divide(1, values, out=np.zeros(values.shape, np.float32), where=values != 0)


@jit_inline
def dot_row(matrix: CsrArrays, row: int, vector: FloatArray) -> np.float32:
    """Return `matrix[row] @ vector`."""
    total = np.float32(0)
    for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
        total += matrix.data[entry] * vector[matrix.indices[entry]]
    return total


@jit_inline
def add_row(matrix: CsrArrays, row: int, factor: np.float32, vector: FloatArray) -> None:
    """Add `factor * matrix[row]` to `vector` in place."""
    for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
        vector[matrix.indices[entry]] += factor * matrix.data[entry]


@jit_inline
def clear_row(matrix: CsrArrays, row: int, vector: FloatArray) -> None:
    """Set `vector` to 0 in the columns of `matrix[row]`."""
    for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
        vector[matrix.indices[entry]] = 0


@jit_inline
def select_top_k(values: FloatArray, k: int, heap: IntArray) -> int:
    """Write the indices of the `k` largest `values` to `heap` in stable descending order, and return their number."""
    k = k if k < len(values) else len(values)
    for index in range(k):
        heap[index] = index
    for index in range(k // 2 - 1, -1, -1):
        _sift_down(values, heap, index, k)
    if k:
        heap_min = values[heap[0]]
        for index in range(k, len(values)):
            if values[index] > heap_min:
                heap[0] = index
                _sift_down(values, heap, np.int64(0), k)
                heap_min = values[heap[0]]
    for size in range(k - 1, 0, -1):
        heap[0], heap[size] = heap[size], heap[0]
        _sift_down(values, heap, np.int64(0), size)
    return k


@jit_inline
def _sift_down(values: FloatArray, heap: IntArray, index: int | np.int64, size: int) -> None:
    """Restore the min-heap property of `heap[:size]` below `index`. Among equal values, the later index is smaller."""
    item = heap[index]
    while 2 * index + 1 < size:
        child = 2 * index + 1
        if child + 1 < size:
            left, right = heap[child], heap[child + 1]
            child += (values[right] < values[left]) | ((values[right] == values[left]) & (right > left))
        child_item = heap[child]
        if values[child_item] > values[item] or (values[child_item] == values[item] and child_item < item):
            break
        heap[index] = child_item
        index = child
    heap[index] = item


@jit_kernel
def _top_k_per_row_kernel(indptr: IntArray, values: FloatArray, top_indptr: IntArray, top_indices: IntArray) -> None:
    for row in range(len(indptr) - 1):
        heap = top_indices[top_indptr[row] : top_indptr[row + 1]]
        for rank in range(select_top_k(values[indptr[row] : indptr[row + 1]], len(heap), heap)):
            heap[rank] += indptr[row]


def argsort_top_k(indptr: IntArray, values: FloatArray, k: IntArray | int) -> tuple[IntArray, IntArray]:
    """Return (top_indptr, top_indices): the indices into `values` of each row's `k` largest, in descending order.

    `k` is a scalar or has one value per row.
    """
    top_indptr = lengths_to_indptr(np.minimum(np.diff(indptr), k))
    top_indices = np.empty(top_indptr[-1], np.uint32)
    _top_k_per_row_kernel(
        as_unsigned(indptr), np.ascontiguousarray(values, np.float32), as_unsigned(top_indptr), top_indices
    )
    return top_indptr, top_indices.view(np.int32)


def keep_top_k(matrix: CsrMatrix, k: IntArray | int) -> CsrMatrix:
    """Return `matrix` with only the `k` largest entries of each row, stored in descending order."""
    indptr, top_indices = argsort_top_k(matrix.indptr, matrix.data, k)
    return make_csr(indptr, matrix.indices[top_indices], matrix.data[top_indices], matrix.shape[1])


@jit_kernel
def _top_k_product_kernel(
    left: CsrArrays,
    right: CsrArrays,
    start_row: int,
    end_row: int,
    min_value: float,
    sums: FloatArray,
    touched_columns: IntArray,
    touched_sums: FloatArray,
    heap: IntArray,
    out: CsrArrays,
) -> None:
    size = 0
    for row in range(start_row, end_row):
        touched_count = 0
        for entry in range(left.indptr[row], left.indptr[row + 1]):
            inner, factor = left.indices[entry], left.data[entry]
            for right_entry in range(right.indptr[inner], right.indptr[inner + 1]):
                column = right.indices[right_entry]
                touched_columns[touched_count] = column
                touched_count += sums[column] == 0
                sums[column] += factor * right.data[right_entry] + np.float32(1e-30)
        kept_count = 0
        for column in touched_columns[:touched_count]:
            touched_columns[kept_count], touched_sums[kept_count] = column, sums[column]
            kept_count += sums[column] >= min_value
            sums[column] = 0
        for rank in range(select_top_k(touched_sums[:kept_count], len(heap), heap)):
            out.indices[size], out.data[size] = touched_columns[heap[rank]], touched_sums[heap[rank]]
            size += 1
        out.indptr[row - start_row + 1] = size


def allocate_csr_arrays(row_count: int, capacity: int) -> CsrArrays:
    """Return uninitialized output arrays for a kernel that writes at most `capacity` entries."""
    return CsrArrays(np.zeros(row_count + 1, np.uint32), np.empty(capacity, np.uint32), np.empty(capacity, np.float32))


def finalize_csr(out: CsrArrays, column_count: int) -> CsrMatrix:
    """Return the matrix that a kernel wrote to `out`, without the unused capacity."""
    entry_count = out.indptr[-1]
    return make_csr(out.indptr, out.indices[:entry_count].copy(), out.data[:entry_count].copy(), column_count)


def multiply_top_k(left: CsrMatrix, right: CsrMatrix, k: int, progress: Progress, min_value: float = 0.0) -> CsrMatrix:
    """Return the `k` largest entries of each row of `left @ right`, stored in descending order.

    Both matrices must be non-negative. Entries below `min_value` are dropped.
    """
    column_count = right.shape[1]

    def multiply_rows(row_range: tuple[int, int]) -> CsrMatrix:
        row_count = row_range[1] - row_range[0]
        out = allocate_csr_arrays(row_count, row_count * min(k, column_count))
        sums, touched_sums = np.zeros((2, column_count), np.float32)
        touched_columns, heap = np.empty(column_count + 1, np.uint32), np.empty(k, np.uint32)
        _top_k_product_kernel(
            get_csr_arrays(left),
            get_csr_arrays(right),
            *row_range,
            min_value,
            sums,
            touched_columns,
            touched_sums,
            heap,
            out,
        )
        return finalize_csr(out, column_count)

    posting_lengths = np.diff(right.indptr)[left.indices[:100_000]]
    return stack_rows(
        map_parallel(
            multiply_rows,
            split_rows_by_cost(left.indptr, 4 * posting_lengths.mean() if len(posting_lengths) else 1),
            progress,
        )
    )


@jit_kernel
def _sampled_product_kernel(
    left: CsrArrays,
    right: CsrArrays,
    indptr: IntArray,
    indices: IntArray,
    start_row: int,
    dense_row: FloatArray,
    out: FloatArray,
) -> None:
    for row in range(len(indptr) - 1):
        if indptr[row] < indptr[row + 1] and left.indptr[start_row + row] < left.indptr[start_row + row + 1]:
            add_row(left, start_row + row, np.float32(1), dense_row)
            for entry in range(indptr[row], indptr[row + 1]):
                out[entry] = dot_row(right, indices[entry], dense_row)
            clear_row(left, start_row + row, dense_row)


def multiply_sampled(
    left: CsrMatrix, right: CsrMatrix, indptr: IntArray, indices: IntArray, progress: Progress = NO_PROGRESS
) -> FloatArray:
    """Return the entries of `left @ right.T` at the CSR pattern given by `indptr` and `indices`."""
    out = np.zeros(len(indices), np.float32)
    indptr, indices = as_unsigned(indptr), as_unsigned(indices)

    def multiply_rows(row_range: tuple[int, int]) -> None:
        start_row, end_row = row_range
        dense_row = np.zeros(left.shape[1], np.float32)
        _sampled_product_kernel(
            get_csr_arrays(left),
            get_csr_arrays(right),
            indptr[start_row : end_row + 1],
            indices,
            start_row,
            dense_row,
            out,
        )

    map_parallel(multiply_rows, split_rows_by_cost(indptr, 1 + right.nnz / max(right.shape[0], 1)), progress)
    return out


@jit_kernel
def _take_entries_kernel(
    matrix: CsrArrays, indptr: IntArray, indices: IntArray, dense_row: FloatArray, out: FloatArray
) -> None:
    for row in range(len(indptr) - 1):
        add_row(matrix, row, np.float32(1), dense_row)
        for entry in range(indptr[row], indptr[row + 1]):
            out[entry] = dense_row[indices[entry]]
        clear_row(matrix, row, dense_row)


def take_entries(matrix: CsrMatrix, indptr: IntArray, indices: IntArray) -> FloatArray:
    """Return the values of `matrix` at the CSR pattern given by `indptr` and `indices`; 0 where none is stored.

    SciPy's fancy indexing searches the row for each entry, which is several times slower.
    """
    if matrix.shape[0] != len(indptr) - 1:  # the kernel does not check bounds
        raise ValueError(f"matrix has {matrix.shape[0]} rows, but indptr describes {len(indptr) - 1}.")
    out, dense_row = np.empty(len(indices), np.float32), np.zeros(matrix.shape[1], np.float32)
    _take_entries_kernel(get_csr_arrays(matrix), as_unsigned(indptr), as_unsigned(indices), dense_row, out)
    return out


@jit_kernel
def _dense_product_kernel(left: CsrArrays, right: CsrArrays, start_row: int, out: FloatArray) -> None:
    for row in range(len(out)):
        for entry in range(left.indptr[start_row + row], left.indptr[start_row + row + 1]):
            add_row(right, left.indices[entry], left.data[entry], out[row])


def multiply_to_dense(left: CsrMatrix, right: CsrMatrix) -> FloatArray:
    """Return `left @ right.T` as a dense array; several times faster than densifying the sparse product."""
    out, right_transposed = np.zeros((left.shape[0], right.shape[0]), np.float32), get_csr_arrays(transpose_csr(right))

    def multiply_rows(row_range: tuple[int, int]) -> None:
        _dense_product_kernel(get_csr_arrays(left), right_transposed, row_range[0], out[slice(*row_range)])

    map_parallel(multiply_rows, split_rows_by_cost(left.indptr, right.shape[0] / 10), NO_PROGRESS)
    return out


def sum_columns(matrix: CsrMatrix) -> FloatArray:
    sums: FloatArray = np.ones(matrix.shape[0], np.float32) @ matrix
    return sums


def get_row_entries(indptr: IntArray, rows: IntArray) -> tuple[IntArray, IntArray]:
    """Return the index pointer of the submatrix of `rows`, and the indices of its entries in the original."""
    row_lengths = indptr[rows + 1] - indptr[rows]
    new_indptr = lengths_to_indptr(row_lengths)
    return new_indptr, np.repeat(indptr[rows] - new_indptr[:-1], row_lengths) + np.arange(
        new_indptr[-1], dtype=np.int32
    )


def sum_row_range(matrix: CsrMatrix, start_row: int, end_row: int, columns: IntArray) -> FloatArray:
    """Return the column sums of `matrix[start_row:end_row]` for `columns`."""
    entries = slice(matrix.indptr[start_row], matrix.indptr[end_row])
    column_totals = np.zeros(matrix.shape[1], np.float32)
    np.add.at(column_totals, matrix.indices[entries], matrix.data[entries])
    return column_totals[columns]
