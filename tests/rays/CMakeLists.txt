# lavapipe takes long to compile the kernel, so the tests of one build share a process and a device.
diecast_test_program(ray_tests diecast_renderer diecast_test_support ONE_PROCESS_EACH "*Vulkan*" "-*Vulkan*")
target_sources(ray_tests PRIVATE ../renderer/rig.cpp)
