#lavapipe takes long to compile the kernel, so the tests of one build share a process and a device.
diecast_test_program(renderer_tests diecast_renderer diecast_test_support TBB::tbb ONE_PROCESS_EACH
                     "*Vulkan*"
                     "-*Vulkan*")
