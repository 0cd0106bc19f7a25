#include "renderer/residence.h"

#include <spdlog/spdlog.h>

#include "renderer/cpu/painter.h"

namespace diecast {

void Residence::move_in(std::shared_ptr<vulkan::Gpu> gpu) {
  std::shared_ptr<vulkan::ResidentScene> resident = vulkan::upload(std::move(gpu), scene);
  const std::scoped_lock lock(mutex_);
  resident_ = std::move(resident);
}

void Residence::move_in_later(OpeningGpu gpu) {
  arrival_ = std::async(std::launch::async, [this, gpu = std::move(gpu)] {
    try {
      move_in(gpu.get());
      if (const auto resident = now()) spdlog::info("Drawing on {} from here on", resident->device_name());
    } catch (const vulkan::NoDevice& error) {
      spdlog::debug("{}", error.what());
    } catch (const vulkan::DeviceError& error) {
      give_up(error.what());
      spdlog::warn("{}", notice());
    }
  });
}

void Residence::give_up(const std::string& why) {
  const std::scoped_lock lock(mutex_);
  if (!notice_.empty()) return;
  resident_ = nullptr;
  notice_ = "Drawing on the CPU, because " + why;
}

std::shared_ptr<vulkan::ResidentScene> Residence::now() const {
  const std::scoped_lock lock(mutex_);
  return resident_;
}

std::shared_ptr<vulkan::ResidentScene> Residence::in_the_end() const {
  if (arrival_.valid()) arrival_.wait();
  return now();
}

std::string Residence::notice() const {
  const std::scoped_lock lock(mutex_);
  return notice_;
}

RovingPainter::RovingPainter(Residence& residence, const Surface& surface) : residence_(residence), surface_(surface) {
  move_to(residence.now().get());
}

void RovingPainter::move_to(vulkan::ResidentScene* resident) {
  const std::span<const uint8_t> drawn = painter_ ? pixels() : std::span<const uint8_t>();
  if (resident != nullptr && !on_gpu_ && fits_gpu_) {
    try {
      painter_ = resident->make_painter(surface_, drawn);
      on_gpu_ = true;
    } catch (const vulkan::DeviceError& error) {
      spdlog::warn("One picture is drawn on the CPU, because the GPU has no room for it: {}", error.what());
      fits_gpu_ = false;
    }
  }
  if (!painter_ || (resident == nullptr && on_gpu_)) {
    painter_ = cpu::make_painter(residence_.scene, surface_, drawn);
    on_gpu_ = false;
  }
}

Work RovingPainter::paint(const FrameData& data, std::span<const Region> regions, bool uploaded) {
  move_to(uploaded ? residence_.now().get() : nullptr);
  try {
    return painter_->paint(data, regions);
  } catch (const vulkan::DeviceError& error) {
    spdlog::error("The GPU failed, so the CPU draws from here on: {}", error.what());
    residence_.give_up(std::string("the GPU failed: ") + error.what());
  }
  move_to(nullptr);
  return painter_->paint(data, regions);
}

}  // namespace diecast
