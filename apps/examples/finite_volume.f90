! A finite-volume code with its own mesh and arrays, which takes ghost exchange, chemistry and traces from Weft.
! A hot corner lights hydrogen and air; enthalpy and species diffuse alike. finite_volume.cc solves the same problem.
!
!   mpif90 $(pkg-config --variable=fortran weft) finite_volume.f90 $(pkg-config --libs weft) -o finite_volume
!   mpirun -n 2 ./finite_volume hydrogen.yaml
program finite_volume
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
  use mpi
  use weft_chemistry ! it includes the basic module
  implicit none

  integer, parameter :: columns = 32, rows = 16, steps = 60
  real(real64), parameter :: spacing = 25d-6, hot_radius = 0.25d-3, dt = 1d-6, diffusivity = 3d-5, pressure = 101325

  ! A rank's cells are numbered from 1, and its ghosts follow them. At a wall, a cell is its own neighbour.
  integer(int64) :: first
  integer(int64), allocatable :: ghosts(:)
  integer, allocatable :: neighbours(:, :)
  integer :: cell_count

  real(real64), allocatable, target :: state(:, :) ! (cell, 0) is the enthalpy, and (cell, k) a mass fraction
  real(real64) :: water_sum
  character(4096) :: path = 'hydrogen.yaml'
  integer :: provided, rank, rank_count, ierror, step, species_count, water, stride

  type(weft_context) :: context
  type(weft_mechanism) :: gas
  type(weft_layout) :: layout
  type(weft_vector) :: vector
  type(weft_reactor) :: reactor

  call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided, ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, rank_count, ierror)
  if (command_argument_count() > 0) call get_command_argument(1, path)
  call make_mesh()

  call check(weft_init(MPI_COMM_WORLD, weft_options(), context))
  call check(weft_mechanism_read(context, path, gas))
  call check(weft_mechanism_find_species(gas, 'H2O', water))
  species_count = weft_mechanism_species_count(gas)
  call set_initial_state()
  call check(weft_layout_create(context, first, cell_count, ghosts, layout))
  call check(weft_vector_wrap(layout, 1 + species_count, WEFT_DOUBLE, weft_array(c_loc(state), 1, stride), vector))
  call check(weft_reactor_create(layout, gas, weft_reactor_options(pressure=pressure), reactor))

  do step = 1, steps
    call weft_phase_begin(context, 'diffusion')
    call diffuse()
    call weft_phase_end(context)
    call check(weft_reactor_advance_arrays(reactor, weft_reactor_arrays(energy=c_loc(state(1, 0)), &
                                           mass_fractions=c_loc(state(1, 1)), cell_stride=1, species_stride=stride, dt=dt)))
    call weft_vector_release(vector)
  end do

  call weft_reactor_destroy(reactor)
  call weft_vector_destroy(vector)
  call weft_layout_destroy(layout)
  call weft_mechanism_destroy(gas)
  call check(weft_finalize(context))

  water_sum = sum(state(:cell_count, water))
  call MPI_Allreduce(MPI_IN_PLACE, water_sum, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
  if (rank == 0) print '(a, es13.6)', 'mean mass fraction of water:', water_sum/(columns*rows)
  call MPI_Finalize(ierror)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == WEFT_OK) return
    write (error_unit, '(2a)') 'finite_volume: ', weft_error_message()
    flush (error_unit)
    call MPI_Abort(MPI_COMM_WORLD, 1, ierror)
  end subroutine

  subroutine make_mesh()
    integer(int64) :: id, around(4)
    integer :: cell, side
    first = columns*rows*rank/rank_count + 1
    cell_count = int(columns*rows*(rank + 1)/rank_count + 1 - first)
    allocate (ghosts(0), neighbours(4, cell_count))
    do cell = 1, cell_count
      id = first + cell - 1
      around = merge(id + [-1, 1, -columns, columns], id, [mod(id - 1, int(columns, int64)) > 0, &
                     mod(id, int(columns, int64)) > 0, id > columns, id <= columns*(rows - 1)])
      do side = 1, 4
        neighbours(side, cell) = int(around(side) - first) + 1
        if (around(side) >= first .and. around(side) < first + cell_count) cycle
        ghosts = [ghosts, around(side)]
        neighbours(side, cell) = cell_count + size(ghosts)
      end do
    end do
  end subroutine

  subroutine set_initial_state()
    real(real64) :: fresh(species_count), radius
    type(weft_gas_properties) :: properties
    integer :: cell, id
    stride = cell_count + size(ghosts)
    allocate (state(stride, 0:species_count), source=0d0)
    call check(weft_mechanism_parse_fractions(gas, 'H2:0.0285, O2:0.2264, N2:0.7451', fresh))
    do cell = 1, cell_count
      id = int(first) + cell - 1
      radius = spacing*hypot(mod(id - 1, columns) + 0.5d0, (id - 1)/columns + 0.5d0)
      properties = weft_mechanism_properties(gas, merge(1500d0, 300d0, radius < hot_radius), pressure, fresh)
      state(cell, :) = [properties%enthalpy, fresh]
    end do
  end subroutine

  ! Adds the fluxes through the faces to ghosts, or through the others.
  subroutine add_fluxes(border, change)
    logical, intent(in) :: border
    real(real64), intent(inout) :: change(:, :)
    real(real64), parameter :: factor = diffusivity*dt/spacing**2
    integer :: cell, side
    do cell = 1, cell_count
      do side = 1, 4
        if ((neighbours(side, cell) > cell_count) .neqv. border) cycle
        change(cell, :) = change(cell, :) + factor*(state(neighbours(side, cell), :) - state(cell, :))
      end do
    end do
  end subroutine

  ! Ends with the vector acquired: until it is released, `state` is the application's.
  subroutine diffuse()
    real(real64), allocatable :: change(:, :)
    allocate (change(cell_count, 0:species_count), source=0d0)
    call check(weft_halo_update(vector))
    call check(weft_vector_acquire_owned(vector, WEFT_READ)) ! the ghosts are still on their way
    call add_fluxes(.false., change)
    call check(weft_vector_acquire(vector, WEFT_READ_WRITE))
    call add_fluxes(.true., change)
    state(:cell_count, :) = state(:cell_count, :) + change
  end subroutine
end program
