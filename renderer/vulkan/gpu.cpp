#include "renderer/vulkan/gpu.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <bit>

#include "renderer/rays/types.h"
#include "renderer/vulkan/workspace.h"

namespace diecast::vulkan {
namespace {

// clang-format off
constexpr uint32_t kBinSpirv[] =
#include "renderer/bin.spv.inc"
    ;
constexpr uint32_t kTileSpirv[] =
#include "renderer/tile.spv.inc"
    ;
constexpr uint32_t kCrowdedSpirv[] =
#include "renderer/crowded.spv.inc"
    ;
constexpr uint32_t kSurveySpirv[] =
#include "renderer/survey.spv.inc"
    ;
constexpr uint32_t kTraceSpirv[] =
#include "renderer/trace.spv.inc"
    ;
constexpr uint32_t kRaysSpirv[] =
#include "renderer/rays.spv.inc"
    ;
// clang-format on

constexpr uint32_t kPushConstantBytes = 128;

using Features = vk::StructureChain<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                                    vk::PhysicalDeviceVulkan12Features>;

bool can_run_kernel(const vk::raii::PhysicalDevice& device) {
  if (device.getProperties().apiVersion < VK_API_VERSION_1_2) return false;
  const Features features = device.getFeatures2<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                                                vk::PhysicalDeviceVulkan12Features>();
  return features.get<vk::PhysicalDeviceFeatures2>().features.shaderFloat64 != 0 &&
         features.get<vk::PhysicalDeviceVulkan11Features>().storageBuffer16BitAccess != 0 &&
         features.get<vk::PhysicalDeviceVulkan12Features>().bufferDeviceAddress != 0;
}

int preference(const vk::raii::PhysicalDevice& device) {
  const vk::PhysicalDeviceType type = device.getProperties().deviceType;
  return type == vk::PhysicalDeviceType::eCpu ? 0 : type == vk::PhysicalDeviceType::eDiscreteGpu ? 2 : 1;
}

/// How many multiprocessors the device has. Only NVIDIA's driver says.
uint32_t multiprocessors(const vk::raii::PhysicalDevice& device) {
  constexpr uint32_t kGuess = 48;
  for (const vk::ExtensionProperties& extension : device.enumerateDeviceExtensionProperties()) {
    if (std::string_view(extension.extensionName.data()) != VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME) continue;
    return device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>()
        .get<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>()
        .shaderSMCount;
  }
  return kGuess;
}

}  // namespace

Gpu::Gpu(const Device::Options& options) : submissions_left_(options.lose_after_submissions) {
  create_instance(options.validate);
  choose_device(options.choice);
  measure_device(options);
  create_device();
  workspace_ = std::make_unique<Workspace>(*this);
  for (const bool one_buffer : {false, true}) {
    for (uint8_t shader = 0; shader < kShaderCount; ++shader) {
      pipelines_[one_buffer ? 1 : 0][shader] =
          std::async(std::launch::deferred, &Gpu::compile_if_possible, this, static_cast<Shader>(shader), one_buffer);
    }
  }
  compile_flat(true);
}

Gpu::~Gpu() = default;

void Gpu::create_instance(bool validate) {
  const vk::ApplicationInfo application{.pApplicationName = "diecast", .apiVersion = VK_API_VERSION_1_2};
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  instance_ = context_.createInstance({.pApplicationInfo = &application,
                                       .enabledLayerCount = validate ? 1U : 0U,
                                       .ppEnabledLayerNames = &layer,
                                       .enabledExtensionCount = validate ? 1U : 0U,
                                       .ppEnabledExtensionNames = &extension});
  if (!validate) return;
  // The callback's parameter types differ between versions of Vulkan-Hpp.
  const auto note = [](auto, auto, const auto* message, void* self) -> vk::Bool32 {
    Gpu& gpu = *static_cast<Gpu*>(self);
    const std::scoped_lock lock(gpu.mutex_);
    gpu.complaints_ += message->pMessage;
    return VK_FALSE;
  };
  using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
  messenger_ = instance_.createDebugUtilsMessengerEXT({.messageSeverity = Severity::eWarning | Severity::eError,
                                                       .messageType = vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation,
                                                       .pfnUserCallback = note,
                                                       .pUserData = this});
}

void Gpu::check_validation() {
  const std::scoped_lock lock(mutex_);
  if (!complaints_.empty()) throw std::logic_error("Vulkan validation: " + std::exchange(complaints_, {}));
}

void Gpu::choose_device(DeviceChoice choice) {
  int best = choice == DeviceChoice::kVulkan ? -1 : 0;
  std::string unfit;
  for (vk::raii::PhysicalDevice& device : instance_.enumeratePhysicalDevices()) {
    if (preference(device) <= best) continue;
    if (!can_run_kernel(device)) {
      unfit = device.getProperties().deviceName.data();
      continue;
    }
    best = preference(device);
    physical_ = std::move(device);
  }
  if (*physical_) return;
  if (unfit.empty()) throw NoDevice("Vulkan finds no GPU");
  throw DeviceError(unfit + " lacks Vulkan 1.2 with 64-bit floats and buffer addresses");
}

void Gpu::measure_device(const Device::Options& options) {
  const auto properties =
      physical_.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceVulkan11Properties>();
  name_ = properties.get<vk::PhysicalDeviceProperties2>().properties.deviceName.data();
  // Shaders compute offsets within a buffer in 32 bits.
  const uint64_t allocation_bytes = properties.get<vk::PhysicalDeviceVulkan11Properties>().maxMemoryAllocationSize;
  max_buffer_bytes_ = std::bit_floor(std::min({options.max_buffer_bytes, allocation_bytes, uint64_t{1} << 31}));

  const vk::PhysicalDeviceMemoryProperties memory = physical_.getMemoryProperties();
  for (const vk::MemoryHeap& heap : std::span(memory.memoryHeaps.data(), memory.memoryHeapCount)) {
    if (heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal) memory_bytes_ = std::max(memory_bytes_, heap.size);
  }
  max_scene_bytes_ = std::min(options.max_scene_bytes, memory_bytes_ / 4 * 3);

  using Operation = vk::SubgroupFeatureFlagBits;
  const auto& subgroups = properties.get<vk::PhysicalDeviceVulkan11Properties>();
  const vk::SubgroupFeatureFlags needed = Operation::eArithmetic | Operation::eBallot | Operation::eVote;
  const vk::PhysicalDeviceLimits& limits = properties.get<vk::PhysicalDeviceProperties2>().properties.limits;
  casts_rays_ = (subgroups.subgroupSupportedOperations & needed) == needed &&
                limits.maxComputeWorkGroupInvocations >= kernel::kPacketRays;

  software_ = preference(physical_) == 0;
  if (software_) {
    // lavapipe silently ends a shader's loops after 65,535 turns in all, and a step of a crowded tile can take 2,500.
    shape_ = {.bins_per_pass = 64,
              .bin_steps = 400,
              .workgroups = 8,
              .steps = 24,
              .packets_per_workgroup = 2,
              .packet_turns = 20'000};
  } else {
    // One pass holds a 1080p frame and its margins.
    shape_ = {.bins_per_pass = 2304,
              .bin_steps = 1500,
              .workgroups = 6 * multiprocessors(physical_),
              .steps = 1024,
              .packets_per_workgroup = 20,
              .packet_turns = 200'000};
  }
}

void Gpu::create_device() {
  // A family without graphics has queues that run side by side, and beside the desktop's drawing.
  const std::vector<vk::QueueFamilyProperties> families = physical_.getQueueFamilyProperties();
  const auto fitness = [](const vk::QueueFamilyProperties& family) {
    return !(family.queueFlags & vk::QueueFlagBits::eCompute) ? 0
           : family.queueFlags & vk::QueueFlagBits::eGraphics ? 1
                                                              : 2;
  };
  family_ = std::ranges::max_element(families, {}, fitness) - families.begin();
  const std::vector<float> priorities(std::min(families[family_].queueCount, 4U), 1);
  const vk::DeviceQueueCreateInfo queues{.queueFamilyIndex = family_,
                                         .queueCount = static_cast<uint32_t>(priorities.size()),
                                         .pQueuePriorities = priorities.data()};
  Features features;
  features.get<vk::PhysicalDeviceFeatures2>().features.shaderFloat64 = VK_TRUE;
  features.get<vk::PhysicalDeviceVulkan11Features>().storageBuffer16BitAccess = VK_TRUE;
  features.get<vk::PhysicalDeviceVulkan12Features>().bufferDeviceAddress = VK_TRUE;
  device_ = physical_.createDevice(
      {.pNext = &features.get<vk::PhysicalDeviceFeatures2>(), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues});
  for (uint32_t index = 0; index < queues.queueCount; ++index) {
    queues_.push_back(device_.getQueue(family_, index));
    queue_mutexes_.emplace_back();
  }
  const vk::PushConstantRange constants{.stageFlags = vk::ShaderStageFlagBits::eCompute, .size = kPushConstantBytes};
  layout_ = device_.createPipelineLayout({.pushConstantRangeCount = 1, .pPushConstantRanges = &constants});
}

vk::raii::Pipeline Gpu::compile(Shader shader, bool one_buffer) const {
  const std::array<std::span<const uint32_t>, kShaderCount> codes = {kBinSpirv,    kTileSpirv,  kCrowdedSpirv,
                                                                     kSurveySpirv, kTraceSpirv, kRaysSpirv};
  const uint32_t steps = shader == kBinShader     ? shape_.bin_steps
                         : shader < kSurveyShader ? shape_.steps
                                                  : shape_.packet_turns;
  // By constant_id: see common.glsl.
  const std::array<uint32_t, 2> values = {one_buffer ? 1U : 0U, steps};
  std::array<vk::SpecializationMapEntry, values.size()> entries;
  for (uint32_t id = 0; id < entries.size(); ++id) {
    entries[id] = vk::SpecializationMapEntry{.constantID = id, .offset = 4 * id, .size = 4};
  }
  const vk::SpecializationInfo constants{.mapEntryCount = entries.size(),
                                         .pMapEntries = entries.data(),
                                         .dataSize = sizeof values,
                                         .pData = values.data()};
  const vk::raii::ShaderModule code =
      device_.createShaderModule({.codeSize = codes[shader].size_bytes(), .pCode = codes[shader].data()});
  return device_.createComputePipeline(nullptr, {.stage = {.stage = vk::ShaderStageFlagBits::eCompute,
                                                           .module = *code,
                                                           .pName = "main",
                                                           .pSpecializationInfo = &constants},
                                                 .layout = *layout_});
}

vk::raii::Pipeline Gpu::compile_if_possible(Shader shader, bool one_buffer) const {
  if (shader < kSurveyShader) return compile(shader, one_buffer);
  try {
    if (casts_rays_) return compile(shader, one_buffer);
  } catch (const vk::SystemError& error) {
    spdlog::warn("3D is drawn on the CPU, because the GPU's driver cannot compile it: {}", error.what());
  }
  return nullptr;
}

void Gpu::compile_flat(bool one_buffer) {
  const size_t set = one_buffer ? 1 : 0;
  std::call_once(compiling_[set], [&] {
    for (const Shader shader : {kBinShader, kTileShader, kCrowdedShader}) {
      flat_compilers_[set].emplace_back([pipeline = pipelines_[set][shader]] { pipeline.wait(); });
    }
  });
}

void Gpu::compile_the_rest(bool one_buffer_first) {
  std::call_once(compiling_.back(), [&] {
    rest_compiler_ = std::jthread([this, one_buffer_first](const std::stop_token& stop) {
      for (const bool one_buffer : {one_buffer_first, !one_buffer_first}) {
        for (const auto& pipeline : pipelines(one_buffer)) {
          if (!stop.stop_requested()) pipeline.wait();
        }
      }
    });
  });
}

Buffer Gpu::allocate(uint64_t bytes, Memory memory) const {
  using Usage = vk::BufferUsageFlagBits;
  using Property = vk::MemoryPropertyFlagBits;
  Buffer buffer{.bytes = bytes};
  buffer.buffer = device_.createBuffer(
      {.size = bytes,
       .usage = Usage::eStorageBuffer | Usage::eShaderDeviceAddress | Usage::eTransferSrc | Usage::eTransferDst});
  const vk::MemoryRequirements needs = buffer.buffer.getMemoryRequirements();

  // Every device has coherent host memory. Where it is also cached, the encoder reads it many times faster.
  const vk::MemoryPropertyFlags required =
      memory == Memory::kDevice ? Property::eDeviceLocal : Property::eHostVisible | Property::eHostCoherent;
  const vk::PhysicalDeviceMemoryProperties properties = physical_.getMemoryProperties();
  uint32_t type = 0;
  int best = 0;
  for (uint32_t index = 0; index < properties.memoryTypeCount; ++index) {
    const vk::MemoryPropertyFlags flags = properties.memoryTypes[index].propertyFlags;
    if (((needs.memoryTypeBits >> index) & 1) == 0 || (flags & required) != required) continue;
    const int score = memory == Memory::kHost && (flags & Property::eHostCached) ? 2 : 1;
    if (score > best) type = index;
    best = std::max(best, score);
  }
  const vk::MemoryAllocateFlagsInfo flags{.flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
  buffer.memory = device_.allocateMemory({.pNext = &flags, .allocationSize = needs.size, .memoryTypeIndex = type});
  buffer.buffer.bindMemory(*buffer.memory, 0);
  buffer.address = device_.getBufferAddress({.buffer = *buffer.buffer});
  if (memory == Memory::kHost) buffer.mapped = static_cast<uint8_t*>(buffer.memory.mapMemory(0, bytes));
  return buffer;
}

void Gpu::barrier(const vk::raii::CommandBuffer& commands) {
  using Stage = vk::PipelineStageFlagBits;
  using Access = vk::AccessFlagBits;
  const vk::MemoryBarrier barrier{.srcAccessMask = Access::eMemoryWrite,
                                  .dstAccessMask = Access::eMemoryRead | Access::eMemoryWrite};
  const vk::PipelineStageFlags stages = Stage::eTransfer | Stage::eComputeShader;
  commands.pipelineBarrier(stages, stages | Stage::eHost, {}, barrier, {}, {});
}

Gpu::Stream::Stream(Gpu& gpu)
    : gpu_(gpu),
      queue_(gpu.streams_made_++ % gpu.queues_.size()),
      pool_(gpu.device_.createCommandPool({.queueFamilyIndex = gpu.family_})),
      commands_(std::move(gpu.device_.allocateCommandBuffers({.commandPool = *pool_, .commandBufferCount = 1})[0])),
      fence_(gpu.device_.createFence({})) {}

void Gpu::Stream::run(const std::function<void(const vk::raii::CommandBuffer&)>& record) {
  if (gpu_.submissions_left_-- == 0) throw vk::DeviceLostError("simulated");
  pool_.reset();
  commands_.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  record(commands_);
  barrier(commands_);
  commands_.end();
  {
    const std::scoped_lock lock(gpu_.queue_mutexes_[queue_]);
    gpu_.queues_[queue_].submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands_}, *fence_);
  }
  // Each dispatch is bounded, so a device that takes this long has hung.
  constexpr uint64_t kPatienceNs = 120'000'000'000;
  if (gpu_.device_.waitForFences(*fence_, VK_TRUE, kPatienceNs) != vk::Result::eSuccess) {
    throw DeviceError("it stopped answering");
  }
  gpu_.device_.resetFences(*fence_);
  gpu_.check_validation();
}

std::shared_ptr<Gpu> open_gpu(const Device::Options& options) {
  try {
    auto gpu = std::make_shared<Gpu>(options);
    for (const Shader shader : {kBinShader, kTileShader}) gpu->pipelines(true)[shader].wait();
    return gpu;
  } catch (const vk::IncompatibleDriverError&) {
    throw NoDevice("Vulkan finds no driver");
  } catch (const vk::SystemError& error) {
    throw DeviceError(error.what());
  } catch (const DeviceError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw NoDevice(error.what());  // The Vulkan library is not installed.
  }
}

uint64_t scene_capacity_bytes(const Gpu& gpu) {
  return gpu.max_scene_bytes();
}

}  // namespace diecast::vulkan
