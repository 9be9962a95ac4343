/* A client of the C API, in C89. */
#include <nnfw.h>

int main(void) {
  nnfw_session* session;
  return nnfw_create_session(&session) || nnfw_prepare(session) != NNFW_STATUS_INVALID_STATE ||
         nnfw_close_session(session);
}
