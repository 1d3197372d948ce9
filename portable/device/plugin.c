// Finding a card's driver. A GPU's is a plug-in, which is loaded only when asked for.
#include <dlfcn.h>

#include "device/device.h"

// The loader searches our run path, which the build points at the library's folder. A plug-in stays
// loaded, since the cards' run-time libraries do not survive being unloaded.
static const char *load_plugin(const char *name, const InvDriver **driver, void **plugin) {
  *plugin = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  *driver = *plugin ? dlsym(*plugin, "inv_gpu_driver") : NULL;
  if (*driver) return NULL;
  const char *cause = dlerror();
  return cause ? cause : "its plug-in does not load";
}

const char *inv_find_driver(InvDeviceKind kind, const InvDriver **driver, void **plugin,
                            int *cards) {
  const char *cause = NULL;
  *driver = &inv_emulated_driver;
  if (kind == INV_CUDA) cause = load_plugin("libinverse-cuda.so." INV_VERSION, driver, plugin);
  if (kind == INV_HIP) cause = load_plugin("libinverse-hip.so." INV_VERSION, driver, plugin);
  if (!cause) cause = (*driver)->count_cards(cards);
  return !cause && *cards < 1 ? "no card is visible" : cause;
}
