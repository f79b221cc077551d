//! Renders any year without a display.

use std::io::Cursor;
use std::time::Duration;

use anyhow::Context;
use bevy::asset::RenderAssetUsages;
use bevy::camera::RenderTarget;
use bevy::image::ImageFormat;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    Buffer, BufferDescriptor, BufferUsages, Extent3d, MapMode, PollType, TexelCopyBufferInfo,
    TexelCopyBufferLayout, TextureDimension, TextureFormat, TextureUsages,
};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use gilded_void_core::world::Tick;

use super::graphics_failure::{catch_panic, start_graphics};
use super::panels::UiState;
use super::world_view::Playback;
use super::{Quality, WorldLink, add_shared_plugins, bevy_plugins};

/// Frames for fonts, layout, shaders and the camera to settle.
const SETTLING_FRAMES: usize = 8;
const SETTLING_FRAME: Duration = Duration::from_millis(250);
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DRIVER_FAILED: &str = "the graphics driver failed. Try a smaller --size, or --quality low";

pub fn png(image: Image) -> anyhow::Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let format = ImageFormat::Png.as_image_crate_format().context("this build cannot write PNG")?;
    image.try_into_dynamic()?.into_rgb8().write_to(&mut file, format)?;
    Ok(file.into_inner())
}

/// Draws the window's scene and panels into a texture. Time advances only in `draw`.
pub struct OffscreenRenderer {
    app: App,
    size: Extent3d,
    target: Handle<Image>,
    readback: Buffer,
}

impl OffscreenRenderer {
    pub fn new(
        link: WorldLink,
        (width, height): (u32, u32),
        quality: Option<Quality>,
        ui_state: UiState,
    ) -> anyhow::Result<Self> {
        let opening = link.opening.tick();
        let mut app =
            start_graphics(|| headless(|app| add_shared_plugins(app, Playback::new(link), quality)))?;
        let mut target = Image::new_target_texture(width, height, FORMAT, None);
        target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let size = target.texture_descriptor.size;
        let target = app.world_mut().resource_mut::<Assets<Image>>().add(target);
        let render_target = RenderTarget::from(target.clone());
        app.add_systems(Startup, move |mut commands: Commands, camera: Single<Entity, With<Camera3d>>| {
            commands.entity(*camera).insert(render_target.clone());
        });
        app.insert_resource(ui_state)
            .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_secs(1)));
        let device = app.world().resource::<RenderDevice>();
        let bytes = (padded_row(width) * height as usize) as u64;
        anyhow::ensure!(bytes <= device.limits().max_buffer_size, DRIVER_FAILED);
        let readback = device.create_buffer(&BufferDescriptor {
            label: None,
            size: bytes,
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut renderer = Self { app, size, target, readback };
        // Otherwise stepping into the last year would play its scenes.
        renderer.world().resource_mut::<Playback>().paused = true;
        renderer.seek(opening)?;
        Ok(renderer)
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// Waits until a year has been read from the log.
    pub fn seek(&mut self, tick: Tick) -> anyhow::Result<()> {
        let view = &mut self.world().resource_mut::<Playback>().into_inner().main;
        view.seek(tick);
        view.wait_until_loaded()
    }

    pub fn settle(&mut self) -> anyhow::Result<()> {
        (0..SETTLING_FRAMES).try_for_each(|_| self.draw(SETTLING_FRAME))
    }

    pub fn draw(&mut self, elapsed: Duration) -> anyhow::Result<()> {
        on_gpu(|| {
            self.app.insert_resource(TimeUpdateStrategy::ManualDuration(elapsed)).update();
            anyhow::ensure!(self.app.should_exit().is_none(), "a frame was not drawn");
            self.app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
            Ok(())
        })
    }

    pub fn image(&self) -> anyhow::Result<Image> {
        Ok(Image::new(self.size, TextureDimension::D2, self.pixels()?, FORMAT, RenderAssetUsages::MAIN_WORLD))
    }

    /// The last frame drawn, as RGBA.
    pub fn pixels(&self) -> anyhow::Result<Vec<u8>> {
        on_gpu(|| self.read_back())
    }

    fn read_back(&self) -> anyhow::Result<Vec<u8>> {
        let gpu = self.app.sub_app(RenderApp).world();
        let (device, row) = (gpu.resource::<RenderDevice>(), padded_row(self.size.width));
        let image =
            gpu.resource::<RenderAssets<GpuImage>>().get(&self.target).context("there is no frame")?;
        let layout =
            TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row as u32), rows_per_image: None };
        let mut copy = device.create_command_encoder(&default());
        copy.copy_texture_to_buffer(
            image.texture.as_image_copy(),
            TexelCopyBufferInfo { buffer: &self.readback, layout },
            self.size,
        );
        gpu.resource::<RenderQueue>().submit([copy.finish()]);

        let (slice, (mapped, outcome)) = (self.readback.slice(..), crossbeam_channel::bounded(1));
        slice.map_async(MapMode::Read, move |result| drop(mapped.send(result)));
        device.poll(PollType::wait_indefinitely())?;
        outcome.recv()??;
        let padded = slice.get_mapped_range();
        let pixels =
            padded.chunks(row).map(|row| &row[..self.size.width as usize * 4]).collect::<Vec<_>>().concat();
        drop(padded);
        self.readback.unmap();
        Ok(pixels)
    }
}

fn on_gpu<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let outcome = catch_panic(work).and_then(|outcome| outcome.map_err(|error| error.to_string()));
    outcome.map_err(|reason| anyhow::anyhow!("{DRIVER_FAILED} ({reason})"))
}

fn padded_row(width: u32) -> usize {
    RenderDevice::align_copy_bytes_per_row(width as usize * 4)
}

fn headless(configure: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    let plugins = bevy_plugins()
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .disable::<PipelinedRenderingPlugin>()
        .disable::<WinitPlugin>();
    app.add_plugins(plugins);
    configure(&mut app);
    app.finish();
    app.cleanup();
    app
}

/// The graphics adapter's name, and whether it is a software rasterizer.
pub fn adapter() -> anyhow::Result<(String, bool)> {
    start_graphics(|| {
        let app = headless(|_| {});
        let adapter = app.world().resource::<RenderAdapterInfo>();
        (adapter.name.clone(), super::quality::is_software(adapter))
    })
}
