"""Weft's Spack recipe. doc/install.md says how to use it."""

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

OPTIONAL = {
    "hdf5": "hdf5+mpi",
    "jansson": "jansson",
    "klu": "suite-sparse",
    "p4est": "p4est+mpi",
    "png": "libpng",
    "yaml": "libyaml",
}


class Weft(AutotoolsPackage, CudaPackage):  # type: ignore[misc]
    """Simulation operations as StarPU task graphs, on clusters of CPUs and GPUs."""

    # The source is a checkout or an unpacked tarball, given to `spack dev-build`.
    has_code = False
    version("0.1.0")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    for tool in ("autoconf", "automake@1.16:", "libtool", "pkgconfig"):
        depends_on(tool, type="build")
    depends_on("check", type="test")
    depends_on("mpi")
    depends_on("hwloc@2:")
    depends_on("blas", when="+blas")
    variant("blas", default=True, description="Load a BLAS for dense blocks")
    depends_on("starpu@1.4+mpi")
    depends_on("starpu+cuda", when="+cuda")
    for name, dependency in OPTIONAL.items():
        variant(name, default=True, description=f"Build with {name}")
        depends_on(dependency, when=f"+{name}")
    variant("csv", default=False, description="Build with the system's libcsv, which Spack does not package")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPUs, as in cuda_arch=90")

    def configure_args(self) -> list[str]:
        arguments = [f"MPICC={self.spec['mpi'].mpicc}", *self.with_or_without("csv")]
        has_blas = self.spec.satisfies("+blas")
        arguments.append(f"--with-blas={self.spec['blas'].libs[0] if has_blas else 'no'}")
        for name, dependency in {**OPTIONAL, "cuda": "cuda"}.items():
            if self.spec.satisfies(f"+{name}"):
                arguments.append(f"--with-{name}={self.spec[dependency.split('+')[0]].prefix}")
            else:
                arguments.append(f"--without-{name}")
        if self.spec.satisfies("+cuda"):
            arguments.append("--with-cuda-arch=" + ",".join(self.spec.variants["cuda_arch"].value))
        return arguments
