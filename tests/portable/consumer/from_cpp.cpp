// The headers work from C++, and the library starts MPI where the application has not.
#include <inverse/inverse.h>

int main() {
  InvContext *context = nullptr;
  InvVector *vector = nullptr;
  if (inv_context_create(MPI_COMM_WORLD, &context) || inv_vector_create(context, 3, &vector))
    return 1;
  const bool right = inv_vector_owned_size(vector) == 3;
  inv_vector_destroy(&vector);
  inv_context_destroy(&context);
  return right ? 0 : 1;
}
