// An editor that loads wilco.dll, makes a client, and unloads the library again.

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

typedef int (*create_client)(const void* options, void** client);
typedef void (*destroy_client)(void* client);

int main(void) {
  SetErrorMode(0);
  const _invalid_parameter_handler handler = _get_invalid_parameter_handler();
  HMODULE wilco = LoadLibraryA("wilco.dll");
  void* client = NULL;
  if (wilco == NULL || ((create_client)GetProcAddress(wilco, "wilco_client_create"))(NULL, &client) != 0)
    return 1;
  ((destroy_client)GetProcAddress(wilco, "wilco_client_destroy"))(client);
  FreeLibrary(wilco);
  printf("same-error-mode=%d same-handler=%d still-loaded=%d\n", GetErrorMode() == 0,
         _get_invalid_parameter_handler() == handler, GetModuleHandleA("wilco.dll") != NULL);
  return 0;
}
