! Weft for Fortran: the context, ghost exchange, collectives, cell solves and traces. Compile this file with the
! application. Each name means what it does in the C headers; the comments here give only the differences.
! The functions named weft_c_* are there for the wrappers below them.
!
! An argument that holds the address of memory that Weft writes is a `target`. Otherwise gfortran concludes that Weft
! neither keeps the address nor writes through it, and goes on using stale values.

! Strings, to and from C.
module weft_strings
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: to_c, from_c

contains

  ! Trailing blanks are padding.
  pure function to_c(text) result(terminated)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: terminated
    terminated = trim(text)//c_null_char
  end function

  ! NULL gives an empty string.
  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(string) bind(c)
        import
        type(c_ptr), value :: string
      end function
    end interface
    text = ''
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(' ', size(letters)))
  end function
end module

module weft
  use, intrinsic :: iso_c_binding
  use weft_strings
  implicit none
  private :: to_c, from_c, create_from_range, create_from_ids, from_zero

  integer, parameter :: weft_global = c_int64_t, weft_local = c_int32_t

  enum, bind(c)
    enumerator :: WEFT_OK = 0, WEFT_ERROR_ARGUMENT, WEFT_ERROR_INPUT, WEFT_ERROR_UNSUPPORTED, WEFT_ERROR_MEMORY
    enumerator :: WEFT_ERROR_OUTPUT, WEFT_ERROR_NUMERICAL, WEFT_ERROR_RUNTIME
    enumerator :: WEFT_DOUBLE = 0, WEFT_FLOAT, WEFT_COMPLEX_DOUBLE, WEFT_COMPLEX_FLOAT, WEFT_INT32, WEFT_INT64
    enumerator :: WEFT_SUM = 0, WEFT_MIN, WEFT_MAX
    enumerator :: WEFT_READ = 1, WEFT_WRITE, WEFT_READ_WRITE
    enumerator :: WEFT_DEVICE_AUTO = 0, WEFT_DEVICE_CPU, WEFT_DEVICE_CUDA
    enumerator :: WEFT_AUTO = 0, WEFT_ON, WEFT_OFF
    enumerator :: WEFT_ALLTOALL_AUTO = 0, WEFT_ALLTOALL_BRUCK, WEFT_ALLTOALL_SCATTERED, WEFT_ALLTOALL_PAIRWISE
  end enum

  ! Objects. Each is passed as the pointer that it holds.

  type, bind(c) :: weft_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: weft_layout
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: weft_vector
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: weft_region
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: weft_collective
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: weft_problem
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! Options. A constructor names those that differ from the defaults, as in weft_options(threads=4).

  type, bind(c) :: weft_options
    integer(c_int) :: device = 0, threads = 0, parts = 0, stall_seconds = 0, progress_thread = 0
    type(c_ptr) :: trace = c_null_ptr ! weft_init takes it as a string
    integer(c_int) :: shared_memory = 0
  end type

  type, bind(c) :: weft_location ! the rank counts from 0, as in MPI, and the others from 1
    integer(c_int) :: rank, part = 1
    integer(weft_local) :: index
  end type

  type, bind(c) :: weft_array
    type(c_ptr) :: values
    integer(weft_global) :: entry_stride = 0, column_stride = 0
  end type

  type, bind(c) :: weft_halo_options
    integer(c_int) :: first_column = 1, column_count = 0
    logical(c_bool) :: single_precision = .false.
    integer(c_int) :: reduction = 0
  end type

  type, bind(c) :: weft_region_options
    integer(c_size_t) :: bytes
    type(c_ptr) :: memory = c_null_ptr
    integer(c_int) :: device = 0, block_count = 0
  end type

  type, bind(c) :: weft_shares ! displacements count from 0, as in MPI
    type(weft_region) :: region
    integer(c_int) :: type
    integer(weft_global) :: count = 0
    type(c_ptr) :: counts = c_null_ptr, displacements = c_null_ptr
  end type

  type, bind(c) :: weft_cell_options
    real(c_double) :: relative_tolerance = 0, absolute_tolerance = 0
    integer(c_int) :: max_steps = 0, team_size = 0
  end type

  type, bind(c) :: weft_cell_step
    real(c_double) :: dt = 0
    type(weft_vector) :: time_steps = weft_vector(), forcing = weft_vector()
  end type

  ! For the address of a kernel, declare NAME_cpu as a subroutine with bind(c), and take its c_funloc.
  type, bind(c) :: weft_problem_options
    type(c_funptr) :: cpu, cuda = c_null_funptr
    type(c_ptr) :: constants = c_null_ptr
    integer(c_size_t) :: constants_size = 0
    type(weft_cell_options) :: cell = weft_cell_options()
  end type

  ! The context and traces.
  interface
    integer(c_int) function weft_c_init(comm, options, context) bind(c, name='weft_fortran_init')
      import
      integer(c_int), value :: comm
      type(weft_options), intent(in) :: options
      type(weft_context), intent(out) :: context
    end function

    integer(c_int) function weft_finalize(context) bind(c)
      import
      type(weft_context), value :: context
    end function

    integer(c_int) function weft_wait(context) bind(c)
      import
      type(weft_context), value :: context
    end function

    integer(c_int) function weft_rank(context) bind(c)
      import
      type(weft_context), value :: context
    end function

    integer(c_int) function weft_rank_count(context) bind(c)
      import
      type(weft_context), value :: context
    end function

    type(c_ptr) function weft_c_error_message() bind(c, name='weft_error_message')
      import
    end function

    subroutine weft_c_phase_begin(context, name) bind(c, name='weft_phase_begin')
      import
      type(weft_context), value :: context
      character(kind=c_char), intent(in) :: name(*)
    end subroutine

    subroutine weft_phase_end(context) bind(c)
      import
      type(weft_context), value :: context
    end subroutine
  end interface

  ! Ghost exchange. A rank has one part, so no call names a part.
  interface weft_layout_create
    module procedure create_from_range, create_from_ids
  end interface

  interface
    integer(c_int) function weft_c_layout_create(context, first, owned_count, ids, ghost_count, ghosts, layout) &
      bind(c, name='weft_fortran_layout_create')
      import
      type(weft_context), value :: context
      integer(weft_global), value :: first
      integer(weft_local), value :: owned_count, ghost_count
      integer(weft_global), intent(in), optional :: ids(*)
      integer(weft_global), intent(in) :: ghosts(*)
      type(weft_layout), intent(out) :: layout
    end function

    integer(c_int) function weft_c_layout_create_located(context, owned_count, ghost_count, ghosts, layout) &
      bind(c, name='weft_fortran_layout_create_located')
      import
      type(weft_context), value :: context
      integer(weft_local), value :: owned_count, ghost_count
      type(weft_location), intent(in) :: ghosts(*)
      type(weft_layout), intent(out) :: layout
    end function

    subroutine weft_layout_destroy(layout) bind(c)
      import
      type(weft_layout), value :: layout
    end subroutine

    integer(c_int) function weft_vector_wrap(layout, block, type, array, vector) bind(c)
      import
      type(weft_layout), value :: layout
      integer(c_int), value :: block, type
      type(weft_array), intent(in), target :: array
      type(weft_vector), intent(out) :: vector
    end function

    subroutine weft_vector_destroy(vector) bind(c)
      import
      type(weft_vector), value :: vector
    end subroutine

    integer(c_int) function weft_c_acquire(vector, part, access, owned, ghosts) bind(c, name='weft_vector_acquire_any')
      import
      type(weft_vector), value :: vector
      integer(c_int), value :: part, access
      type(c_ptr), intent(out), optional :: owned, ghosts
    end function

    subroutine weft_c_release(vector, part) bind(c, name='weft_vector_release')
      import
      type(weft_vector), value :: vector
      integer(c_int), value :: part
    end subroutine

    integer(c_int) function weft_c_release_after(vector, part, stream) bind(c, name='weft_vector_release_after')
      import
      type(weft_vector), value :: vector
      integer(c_int), value :: part
      type(c_ptr), value :: stream
    end function

    integer(c_int) function weft_c_halo_update(vector, options) bind(c, name='weft_halo_update_with')
      import
      type(weft_vector), value :: vector
      type(weft_halo_options), intent(in) :: options
    end function

    integer(c_int) function weft_c_halo_accumulate(vector, options) bind(c, name='weft_halo_accumulate_with')
      import
      type(weft_vector), value :: vector
      type(weft_halo_options), intent(in) :: options
    end function
  end interface

  ! Collectives.
  interface
    integer(c_int) function weft_region_create(context, options, region) bind(c)
      import
      type(weft_context), value :: context
      type(weft_region_options), intent(in), target :: options
      type(weft_region), intent(out) :: region
    end function

    subroutine weft_region_destroy(region) bind(c)
      import
      type(weft_region), value :: region
    end subroutine

    integer(c_int) function weft_region_acquire(region, access, memory) bind(c)
      import
      type(weft_region), value :: region
      integer(c_int), value :: access
      type(c_ptr), intent(out), optional :: memory
    end function

    subroutine weft_region_release(region) bind(c)
      import
      type(weft_region), value :: region
    end subroutine

    integer(c_int) function weft_region_release_after(region, stream) bind(c)
      import
      type(weft_region), value :: region
      type(c_ptr), value :: stream
    end function

    integer(c_int) function weft_alltoall_create(context, comm, send, receive, algorithm, collective) &
      bind(c, name='weft_fortran_alltoall_create')
      import
      type(weft_context), value :: context
      integer(c_int), value :: comm, algorithm
      type(weft_shares), intent(in), optional :: send ! absent: in place
      type(weft_shares), intent(in) :: receive
      type(weft_collective), intent(out) :: collective
    end function

    integer(c_int) function weft_allgather_create(context, comm, send, count, type, by_rank, collective) &
      bind(c, name='weft_fortran_allgather_create')
      import
      type(weft_context), value :: context
      integer(c_int), value :: comm, type
      type(weft_region), value :: send
      integer(weft_global), value :: count
      logical(c_bool), value :: by_rank
      type(weft_collective), intent(out) :: collective
    end function

    integer(c_int) function weft_allgather_result(collective, result, offsets) bind(c)
      import
      type(weft_collective), value :: collective
      type(weft_region), intent(out), optional :: result
      type(c_ptr), intent(out), optional :: offsets ! they count from 0, as displacements do
    end function

    integer(c_int) function weft_allreduce_create(context, comm, send, receive, count, type, reduction, collective) &
      bind(c, name='weft_fortran_allreduce_create')
      import
      type(weft_context), value :: context
      integer(c_int), value :: comm, type, reduction
      type(weft_region), value :: send, receive
      integer(weft_global), value :: count
      type(weft_collective), intent(out) :: collective
    end function

    integer(c_int) function weft_scan_create(context, comm, send, receive, count, type, exclusive, collective) &
      bind(c, name='weft_fortran_scan_create')
      import
      type(weft_context), value :: context
      integer(c_int), value :: comm, type
      type(weft_region), value :: send, receive
      integer(weft_global), value :: count
      logical(c_bool), value :: exclusive
      type(weft_collective), intent(out) :: collective
    end function

    integer(c_int) function weft_broadcast_create(context, comm, region, bytes, root, collective) &
      bind(c, name='weft_fortran_broadcast_create')
      import
      type(weft_context), value :: context
      integer(c_int), value :: comm, root
      type(weft_region), value :: region
      integer(c_size_t), value :: bytes
      type(weft_collective), intent(out) :: collective
    end function

    integer(c_int) function weft_collective_run(collective) bind(c)
      import
      type(weft_collective), value :: collective
    end function

    subroutine weft_collective_destroy(collective) bind(c)
      import
      type(weft_collective), value :: collective
    end subroutine
  end interface

  ! An application's own cell problem, whose kernel is written in C.
  interface
    integer(c_int) function weft_problem_create(layout, options, problem) bind(c)
      import
      type(weft_layout), value :: layout
      type(weft_problem_options), intent(in) :: options
      type(weft_problem), intent(out) :: problem
    end function

    subroutine weft_problem_destroy(problem) bind(c)
      import
      type(weft_problem), value :: problem
    end subroutine

    integer(c_int) function weft_problem_advance(problem, step, states) bind(c)
      import
      type(weft_problem), value :: problem
      type(weft_cell_step), intent(in) :: step
      type(weft_vector), value :: states
    end function
  end interface

contains

  ! `comm` is an integer, as in `use mpi`; with mpi_f08 it is comm%mpi_val.
  integer function weft_init(comm, options, context, trace) result(status)
    integer, intent(in) :: comm
    type(weft_options), intent(in) :: options
    type(weft_context), intent(out) :: context
    character(*), intent(in), optional :: trace
    character(:, c_char), allocatable, target :: folder
    type(weft_options) :: chosen
    chosen = options
    if (present(trace)) then
      folder = to_c(trace)
      chosen%trace = c_loc(folder)
    end if
    status = weft_c_init(comm, chosen, context)
  end function

  function weft_error_message() result(message)
    character(:), allocatable :: message
    message = from_c(weft_c_error_message())
  end function

  subroutine weft_phase_begin(context, name)
    type(weft_context), intent(in) :: context
    character(*), intent(in) :: name
    call weft_c_phase_begin(context, to_c(name))
  end subroutine

  ! Global indices need not start at 0, so they go to the library as they are, and its messages show them so.
  integer function create_from_range(context, first, owned_count, ghosts, layout) result(status)
    type(weft_context), intent(in) :: context
    integer(weft_global), intent(in) :: first, ghosts(:)
    integer(weft_local), intent(in) :: owned_count
    type(weft_layout), intent(out) :: layout
    status = weft_c_layout_create(context, first, owned_count, ghost_count=size(ghosts), ghosts=ghosts, layout=layout)
  end function

  integer function create_from_ids(context, ids, ghosts, layout) result(status)
    type(weft_context), intent(in) :: context
    integer(weft_global), intent(in) :: ids(:), ghosts(:)
    type(weft_layout), intent(out) :: layout
    status = weft_c_layout_create(context, 1_weft_global, size(ids), ids, size(ghosts), ghosts, layout)
  end function

  integer function weft_layout_create_located(context, owned_count, ghosts, layout) result(status)
    type(weft_context), intent(in) :: context
    integer(weft_local), intent(in) :: owned_count
    type(weft_location), intent(in) :: ghosts(:)
    type(weft_layout), intent(out) :: layout
    type(weft_location), allocatable :: shifted(:)
    allocate (shifted, source=ghosts)
    shifted%part = ghosts%part - 1
    shifted%index = ghosts%index - 1
    status = weft_c_layout_create_located(context, owned_count, size(ghosts), shifted, layout)
  end function

  ! Lends the whole array, also to a caller that holds the owned entries.
  integer function weft_vector_acquire(vector, access) result(status)
    type(weft_vector), intent(in) :: vector
    integer, intent(in) :: access
    status = weft_c_acquire(vector, 0, access)
  end function

  ! Lends the owned entries alone, and so does not wait for ghosts that are on their way.
  integer function weft_vector_acquire_owned(vector, access) result(status)
    type(weft_vector), intent(in) :: vector
    integer, intent(in) :: access
    type(c_ptr) :: owned
    status = weft_c_acquire(vector, 0, access, owned)
  end function

  subroutine weft_vector_release(vector)
    type(weft_vector), intent(in) :: vector
    call weft_c_release(vector, 0)
  end subroutine

  integer function weft_vector_release_after(vector, stream) result(status)
    type(weft_vector), intent(in) :: vector
    type(c_ptr), intent(in) :: stream
    status = weft_c_release_after(vector, 0, stream)
  end function

  integer function weft_halo_update(vector, options) result(status)
    type(weft_vector), intent(in) :: vector
    type(weft_halo_options), intent(in), optional :: options
    status = weft_c_halo_update(vector, from_zero(options))
  end function

  integer function weft_halo_accumulate(vector, options) result(status)
    type(weft_vector), intent(in) :: vector
    type(weft_halo_options), intent(in), optional :: options
    status = weft_c_halo_accumulate(vector, from_zero(options))
  end function

  function from_zero(options) result(shifted)
    type(weft_halo_options), intent(in), optional :: options
    type(weft_halo_options) :: shifted
    shifted = weft_halo_options()
    if (present(options)) shifted = options
    shifted%first_column = shifted%first_column - 1
  end function
end module
