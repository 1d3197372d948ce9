#!/usr/bin/env bash
# Installs outside the checkout, moves the result, and builds applications against it.
set -euo pipefail
cmake=${CMAKE_COMMAND:-cmake}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp -r "$INV_SOURCE_DIR/tests/portable/consumer" .

"$cmake" --install "$INV_BUILD_DIR" --prefix first >/dev/null
mv first prefix
prefix/bin/inverse --version

echo 'The library exports what its headers declare, and nothing else.'
diff <(nm -D --defined-only prefix/lib/libinverse.so | awk '{print $3}' | sort) \
  <(cat prefix/include/inverse/*.h | grep -oP '^INV_API [^(]*?\Kinv_\w+(?=\()' | sort)
echo 'The static library claims no name outside its prefix.'
if nm -g --defined-only prefix/lib/libinverse.a | awk 'NF == 3 {print $3}' | grep -v '^inv_'; then
  exit 1
fi

echo 'With CMake:'
"$cmake" -S consumer -B shared -DCMAKE_PREFIX_PATH="$folder/prefix" >/dev/null
"$cmake" --build shared
shared/from_cpp
"$MPIEXEC" -n 2 shared/inversion
"$cmake" -S consumer -B static -DCMAKE_PREFIX_PATH="$folder/prefix" -DCOMPONENTS=static >/dev/null
"$cmake" --build static --target static_inversion
static/static_inversion

echo 'The installed example that has kernels of its own:'
"$cmake" -S prefix/share/doc/inverse/examples -B examples -DCMAKE_PREFIX_PATH="$folder/prefix" >/dev/null
"$cmake" --build examples --target example_own_kernel
examples/example_own_kernel

echo 'With pkg-config:'
export PKG_CONFIG_PATH=$folder/prefix/lib/pkgconfig
read -r -a flags < <(pkg-config --cflags inverse)
read -r -a libraries < <(pkg-config --libs inverse)
for header in prefix/include/inverse/*.h; do
  cc -std=c99 -Wall -Wpedantic -Werror -fsyntax-only "${flags[@]/#-I\/usr/-isystem/usr}" \
    -include "$header" -x c - <<<'int unused;'
done
cc consumer/inversion.c "${flags[@]}" "${libraries[@]}" -o inversion
LD_LIBRARY_PATH=$folder/prefix/lib ./inversion
