! Weft's mechanisms and reactors for Fortran. Compile this file after weft.f90. Species count from 1.
module weft_chemistry
  use weft
  use weft_strings
  implicit none
  private :: to_c, from_c

  enum, bind(c)
    enumerator :: WEFT_STATE_ENTHALPY = 0, WEFT_STATE_TEMPERATURE_PRESSURE, WEFT_STATE_DENSITY_ENERGY
    enumerator :: WEFT_CONSTANT_PRESSURE = 0, WEFT_CONSTANT_VOLUME
  end enum

  type, bind(c) :: weft_mechanism
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: weft_reactor
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: weft_gas_properties
    real(c_double) :: density, enthalpy, energy, cp, molar_mass
  end type

  type, bind(c) :: weft_reactor_options
    integer(c_int) :: form = 0, mode = 0
    real(c_double) :: pressure = 0
    logical(c_bool) :: forced = .false.
    type(weft_cell_options) :: cell = weft_cell_options()
  end type

  type, bind(c) :: weft_reactor_arrays ! the mask is of logical(c_bool), and the steps are of integer(c_int)
    type(c_ptr) :: temperature = c_null_ptr, pressure = c_null_ptr, density = c_null_ptr, energy = c_null_ptr
    type(c_ptr) :: mass_fractions = c_null_ptr
    integer(c_ptrdiff_t) :: cell_stride = 0, species_stride = 0
    real(c_double) :: dt = 0
    type(c_ptr) :: time_steps = c_null_ptr, mask = c_null_ptr
    type(c_ptr) :: energy_forcing = c_null_ptr, species_forcing = c_null_ptr, steps = c_null_ptr
  end type

  ! Mechanisms.
  interface
    integer(c_int) function weft_c_read(context, path, phase, mechanism) bind(c, name='weft_mechanism_read')
      import
      type(weft_context), value :: context
      character(kind=c_char), intent(in) :: path(*)
      character(kind=c_char), intent(in), optional :: phase(*)
      type(weft_mechanism), intent(out) :: mechanism
    end function

    subroutine weft_mechanism_destroy(mechanism) bind(c)
      import
      type(weft_mechanism), value :: mechanism
    end subroutine

    integer(c_int) function weft_mechanism_species_count(mechanism) bind(c)
      import
      type(weft_mechanism), value :: mechanism
    end function

    type(c_ptr) function weft_c_species_name(mechanism, species) bind(c, name='weft_mechanism_species_name')
      import
      type(weft_mechanism), value :: mechanism
      integer(c_int), value :: species
    end function

    integer(c_int) function weft_c_find_species(mechanism, name, species) bind(c, name='weft_mechanism_find_species')
      import
      type(weft_mechanism), value :: mechanism
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(inout) :: species
    end function

    real(c_double) function weft_c_molar_mass(mechanism, species) bind(c, name='weft_mechanism_molar_mass')
      import
      type(weft_mechanism), value :: mechanism
      integer(c_int), value :: species
    end function

    function weft_mechanism_properties(mechanism, temperature, pressure, mass_fractions) result(properties) bind(c)
      import
      type(weft_mechanism), value :: mechanism
      real(c_double), value :: temperature, pressure
      real(c_double), intent(in) :: mass_fractions(*)
      type(weft_gas_properties) :: properties
    end function

    integer(c_int) function weft_mechanism_mass_fractions(mechanism, moles, mass_fractions) bind(c)
      import
      type(weft_mechanism), value :: mechanism
      real(c_double), intent(in) :: moles(*)
      real(c_double), intent(out) :: mass_fractions(*)
    end function

    integer(c_int) function weft_c_parse_fractions(mechanism, text, fractions) &
      bind(c, name='weft_mechanism_parse_fractions')
      import
      type(weft_mechanism), value :: mechanism
      character(kind=c_char), intent(in) :: text(*)
      real(c_double), intent(out) :: fractions(*)
    end function
  end interface

  ! Reactors.
  interface
    integer(c_int) function weft_reactor_create(layout, mechanism, options, reactor) bind(c)
      import
      type(weft_layout), value :: layout
      type(weft_mechanism), value :: mechanism
      type(weft_reactor_options), intent(in) :: options
      type(weft_reactor), intent(out) :: reactor
    end function

    subroutine weft_reactor_destroy(reactor) bind(c)
      import
      type(weft_reactor), value :: reactor
    end subroutine

    integer(c_int) function weft_reactor_advance_arrays(reactor, arrays) bind(c)
      import
      type(weft_reactor), value :: reactor
      type(weft_reactor_arrays), intent(in), target :: arrays ! a target: see weft.f90
    end function

    integer(c_int) function weft_reactor_advance(reactor, dt, states) bind(c)
      import
      type(weft_reactor), value :: reactor
      real(c_double), value :: dt
      type(weft_vector), value :: states
    end function

    integer(c_int) function weft_reactor_temperature(reactor, states, temperature) bind(c)
      import
      type(weft_reactor), value :: reactor
      type(weft_vector), value :: states, temperature
    end function
  end interface

contains

  integer function weft_mechanism_read(context, path, mechanism, phase) result(status)
    type(weft_context), intent(in) :: context
    character(*), intent(in) :: path
    type(weft_mechanism), intent(out) :: mechanism
    character(*), intent(in), optional :: phase
    if (present(phase)) then
      status = weft_c_read(context, to_c(path), to_c(phase), mechanism)
    else
      status = weft_c_read(context, to_c(path), mechanism=mechanism)
    end if
  end function

  function weft_mechanism_species_name(mechanism, species) result(name)
    type(weft_mechanism), intent(in) :: mechanism
    integer, intent(in) :: species
    character(:), allocatable :: name
    name = from_c(weft_c_species_name(mechanism, species - 1))
  end function

  integer function weft_mechanism_find_species(mechanism, name, species) result(status)
    type(weft_mechanism), intent(in) :: mechanism
    character(*), intent(in) :: name
    integer, intent(out) :: species
    species = -1
    status = weft_c_find_species(mechanism, to_c(name), species)
    species = species + 1
  end function

  real(c_double) function weft_mechanism_molar_mass(mechanism, species) result(molar_mass)
    type(weft_mechanism), intent(in) :: mechanism
    integer, intent(in) :: species
    molar_mass = weft_c_molar_mass(mechanism, species - 1)
  end function

  integer function weft_mechanism_parse_fractions(mechanism, text, fractions) result(status)
    type(weft_mechanism), intent(in) :: mechanism
    character(*), intent(in) :: text
    real(c_double), intent(out) :: fractions(*)
    status = weft_c_parse_fractions(mechanism, to_c(text), fractions)
  end function
end module
