! The Fortran modules, on a ring of ranks with three entries each. The argument is the hydrogen mechanism.
program modules
  use mpi
  use weft
  use weft_chemistry
  implicit none
  integer(weft_global), parameter :: one = 1
  type(weft_context) :: context
  type(weft_layout) :: layout
  integer(weft_global) :: first, last
  integer :: comm, rank, ranks, next, ierror

  ! Weft starts MPI here. Its second context has the ranks in reverse, so that a wrong communicator shows.
  call ok(weft_init(MPI_COMM_WORLD, weft_options(threads=1, device=WEFT_DEVICE_CPU), context))
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -weft_rank(context), comm, ierror)
  call ok(weft_finalize(context))
  call ok(weft_init(comm, weft_options(threads=2, device=WEFT_DEVICE_CPU), context, trace='trace   '))
  call MPI_Comm_rank(comm, rank, ierror)
  call MPI_Comm_size(comm, ranks, ierror)
  call expect(weft_rank(context) == rank .and. weft_rank_count(context) == ranks, 'the communicator')
  first = 3*rank + 1
  last = 3*ranks
  next = mod(rank + 1, ranks)

  call expect(weft_layout_create(context, first, 3, [last + 1000], layout) == WEFT_ERROR_ARGUMENT, 'a bad ghost')
  call expect(index(weft_error_message(), ' 100'//achar(48 + 3*ranks)) > 0, weft_error_message())
  call ok(weft_layout_create(context, first, 3, [3*next + one, last], layout))
  call exchange()
  call ok(weft_layout_create(context, 10*[first, first + 1, first + 2], 10*[3*next + one, last], layout))
  call exchange()
  call ok(weft_layout_create_located(context, 3, [weft_location(next, 1, 1), weft_location(ranks - 1, 1, 3)], layout))
  call exchange()
  call collect()
  call ok(weft_layout_create_located(context, 3, [weft_location ::], layout))
  call solve_problem()
  call react()
  call weft_layout_destroy(layout)
  call ok(weft_finalize(context))

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    print '(2a)', 'failed: ', what
    error stop
  end subroutine

  subroutine ok(status)
    integer, intent(in) :: status
    call expect(status == WEFT_OK, weft_error_message())
  end subroutine

  ! The ghosts are the next rank's first entry and the last entry of all.
  subroutine exchange()
    integer(c_int64_t), target :: u(2, 5)
    type(weft_vector) :: v
    u = 0
    u(1, :3) = [first, first + 1, first + 2]
    u(2, :3) = -u(1, :3)
    call ok(weft_vector_wrap(layout, 2, WEFT_INT64, weft_array(c_loc(u)), v))
    call ok(weft_halo_update(v, weft_halo_options(first_column=2)))
    call ok(weft_vector_acquire(v, WEFT_READ))
    call expect(all(u(1, 4:) == 0) .and. all(u(2, 4:) == -[3*next + one, last]), 'an update of column 2')
    call weft_vector_release(v)
    call ok(weft_halo_update(v))
    call ok(weft_halo_accumulate(v))
    call weft_vector_destroy(v)
    call expect(all(u(1, :3) == [2*first, first + 1, first + 2 + merge(ranks, 0, next == 0)*last]), 'a sum')
    call weft_layout_destroy(layout)
  end subroutine

  subroutine run(collective)
    type(weft_collective), intent(in) :: collective
    call ok(weft_collective_run(collective))
    call ok(weft_wait(context))
    call weft_collective_destroy(collective)
  end subroutine

  subroutine collect()
    integer(c_int32_t), target :: a(ranks), b(ranks)
    integer(c_int32_t), pointer :: gathered(:)
    integer(weft_global), pointer :: offsets(:)
    type(weft_region) :: from, to, result
    type(weft_collective) :: c
    type(c_ptr) :: address
    integer :: r
    a = [(10*rank + r, r=1, ranks)]
    call ok(weft_region_create(context, weft_region_options(4*ranks, c_loc(a)), from))
    call ok(weft_region_create(context, weft_region_options(4*ranks, c_loc(b)), to))
    call ok(weft_allreduce_create(context, comm, from, to, one, WEFT_INT32, WEFT_MAX, c))
    call run(c)
    call expect(b(1) == 10*ranks - 9, 'allreduce')
    call ok(weft_scan_create(context, comm, from, to, one, WEFT_INT32, .true._c_bool, c))
    call run(c)
    call expect(b(1) == sum([(10*r - 9, r=1, rank)]), 'scan')
    call ok(weft_alltoall_create(context, comm, weft_shares(from, MPI_INTEGER, 1), weft_shares(to, MPI_INTEGER, 1), &
                                 WEFT_ALLTOALL_AUTO, c))
    call run(c)
    call expect(all(b == [(10*r - 9 + rank, r=1, ranks)]), 'all-to-all')
    call ok(weft_alltoall_create(context, comm, receive=weft_shares(to, MPI_INTEGER, 1), algorithm=0, collective=c))
    call run(c)
    call expect(all(b == a), 'all-to-all in place')
    call ok(weft_broadcast_create(context, comm, to, 4_c_size_t, ranks - 1, c))
    call run(c)
    call expect(b(1) == 10*ranks - 9, 'broadcast')
    call ok(weft_allgather_create(context, comm, from, rank + one, WEFT_INT32, .false._c_bool, c))
    call ok(weft_collective_run(c))
    call ok(weft_allgather_result(c, result, address))
    call c_f_pointer(address, offsets, [ranks + 1])
    call ok(weft_region_acquire(result, WEFT_READ, address))
    call c_f_pointer(address, gathered, [offsets(ranks + 1)])
    call expect(size(gathered) == ranks*(ranks + 1)/2 .and. gathered(size(gathered)) == 11*ranks - 10, 'allgather')
    call weft_region_release(result)
    call weft_collective_destroy(c)
    call weft_region_destroy(to)
    call weft_region_destroy(from)
  end subroutine

  ! Against SciPy, as in tests/cell/examples.sh.
  subroutine solve_problem()
    real(c_double), target :: y(3, 3)
    type(weft_problem) :: problem
    type(weft_vector) :: states
    interface
      subroutine robertson_cpu() bind(c) ! from robertson_kernel.c
      end subroutine
    end interface
    y = 0
    y(1, :) = 1
    call ok(weft_vector_wrap(layout, 3, WEFT_DOUBLE, weft_array(c_loc(y)), states))
    call ok(weft_problem_create(layout, weft_problem_options(c_funloc(robertson_cpu)), problem))
    call ok(weft_problem_advance(problem, weft_cell_step(dt=40), states))
    call weft_problem_destroy(problem)
    call weft_vector_destroy(states)
    call expect(all(abs(y(1, :) - 0.71583d0) < 1d-5), 'Robertson''s problem')
  end subroutine

  ! Against Cantera's equilibrium.
  subroutine react()
    real(c_double), target :: q(12, 3), temperature(3)
    real(c_double) :: moles(10)
    character(4096) :: path
    type(weft_mechanism) :: gas
    type(weft_reactor) :: reactor
    type(weft_vector) :: states, temperatures
    integer :: k
    call get_command_argument(1, path)
    call expect(weft_mechanism_read(context, path, gas, phase='absent') == WEFT_ERROR_INPUT, 'an unknown phase')
    call ok(weft_mechanism_read(context, path, gas, phase='hydrogen'))
    call ok(weft_mechanism_find_species(gas, 'O2', k))
    call expect(k == 4 .and. weft_mechanism_species_name(gas, 1) == 'H2', 'species from 1')
    call expect(abs(weft_mechanism_molar_mass(gas, k) - 31.998d0) < 1d-9, 'a molar mass')
    call ok(weft_mechanism_parse_fractions(gas, 'H2:2, O2:1, N2:3.76', moles))
    do k = 1, 3
      q(:2, k) = [1200, 101325]
      call ok(weft_mechanism_mass_fractions(gas, moles, q(3:, k)))
    end do
    call ok(weft_vector_wrap(layout, 12, WEFT_DOUBLE, weft_array(c_loc(q)), states))
    call ok(weft_vector_wrap(layout, 1, WEFT_DOUBLE, weft_array(c_loc(temperature)), temperatures))
    call ok(weft_reactor_create(layout, gas, weft_reactor_options(form=WEFT_STATE_TEMPERATURE_PRESSURE), reactor))
    call ok(weft_reactor_advance(reactor, 0.1d0, states))
    call ok(weft_reactor_temperature(reactor, states, temperatures))
    call weft_reactor_destroy(reactor)
    call weft_vector_destroy(temperatures)
    call weft_vector_destroy(states)
    call weft_mechanism_destroy(gas)
    call expect(all(abs([q(1, :), temperature] - 2763.32d0) < 0.05), 'the temperature of burnt gas')
  end subroutine
end program
