//! Drawing any year with no display.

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

use super::camera::Orbit;
use super::panels::Desk;
use super::stage::Clock;
use super::story::Stories;
use super::{Link, Quality, assemble, bevy_plugins, with_graphics};
use crate::world::{CivId, Tick};

/// Frames for fonts, layout, shaders and the camera to settle.
const SETTLING_FRAMES: usize = 8;
const SETTLING_FRAME: Duration = Duration::from_millis(250);
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DRIVER_FAILED: &str = "the graphics driver failed. Try a smaller --size, or --quality low";

pub struct Still {
    pub size: (u32, u32),
    pub has_panels: bool,
    pub quality: Quality,
    /// From 0 to 24.
    pub hour: f32,
    pub close_on: Option<CivId>,
}

/// Draws the link's opening year, and returns it as a PNG file.
pub fn render_still(link: Link, still: &Still) -> anyhow::Result<Vec<u8>> {
    let mut canvas =
        Canvas::new(link, still.size, Some(still.quality), Desk::for_a_picture(still.has_panels))?;
    canvas.world().insert_resource(Clock { seconds: 20.0, hour: still.hour });
    canvas.world().insert_resource(still.close_on.map_or_else(Orbit::default, Orbit::close_on));
    canvas.settle()?;
    png(Image::new(
        canvas.size,
        TextureDimension::D2,
        canvas.pixels()?,
        FORMAT,
        RenderAssetUsages::MAIN_WORLD,
    ))
}

pub fn png(image: Image) -> anyhow::Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let format = ImageFormat::Png.as_image_crate_format().context("this build cannot write PNG")?;
    image.try_into_dynamic()?.into_rgb8().write_to(&mut file, format)?;
    Ok(file.into_inner())
}

/// The window's scene and panels, drawn into a texture on a clock that moves only when told to.
pub struct Canvas {
    app: App,
    size: Extent3d,
    target: Handle<Image>,
    readback: Buffer,
}

impl Canvas {
    pub fn new(
        link: Link,
        (width, height): (u32, u32),
        quality: Option<Quality>,
        desk: Desk,
    ) -> anyhow::Result<Self> {
        let opening = link.opening.tick();
        let mut app = with_graphics(|| headless(|app| assemble(app, Stories::new(link), quality)))?;
        let mut target = Image::new_target_texture(width, height, FORMAT, None);
        target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let size = target.texture_descriptor.size;
        let target = app.world_mut().resource_mut::<Assets<Image>>().add(target);
        let aim = RenderTarget::from(target.clone());
        app.add_systems(Startup, move |mut commands: Commands, camera: Single<Entity, With<Camera3d>>| {
            commands.entity(*camera).insert(aim.clone());
        });
        app.insert_resource(desk).insert_resource(Time::<Virtual>::from_max_delta(Duration::from_secs(1)));
        let device = app.world().resource::<RenderDevice>();
        let bytes = (padded_row(width) * height as usize) as u64;
        anyhow::ensure!(bytes <= device.limits().max_buffer_size, DRIVER_FAILED);
        let readback = device.create_buffer(&BufferDescriptor {
            label: None,
            size: bytes,
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut canvas = Self { app, size, target, readback };
        canvas.seek(opening)?;
        Ok(canvas)
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// Waits until a year has been read from the log.
    pub fn seek(&mut self, tick: Tick) -> anyhow::Result<()> {
        let story = &mut self.world().resource_mut::<Stories>().into_inner().main;
        story.seek(tick);
        story.settle()
    }

    pub fn settle(&mut self) -> anyhow::Result<()> {
        (0..SETTLING_FRAMES).try_for_each(|_| self.draw(SETTLING_FRAME))
    }

    pub fn draw(&mut self, elapsed: Duration) -> anyhow::Result<()> {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(elapsed)).update();
        anyhow::ensure!(self.app.should_exit().is_none(), DRIVER_FAILED);
        self.app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        Ok(())
    }

    /// What was last drawn, as RGBA.
    pub fn pixels(&self) -> anyhow::Result<Vec<u8>> {
        let gpu = self.app.sub_app(RenderApp).world();
        let (device, row) = (gpu.resource::<RenderDevice>(), padded_row(self.size.width));
        let image = gpu.resource::<RenderAssets<GpuImage>>().get(&self.target).context(DRIVER_FAILED)?;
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
        outcome.recv()?.context(DRIVER_FAILED)?;
        let padded = slice.get_mapped_range();
        let pixels =
            padded.chunks(row).map(|row| &row[..self.size.width as usize * 4]).collect::<Vec<_>>().concat();
        drop(padded);
        self.readback.unmap();
        Ok(pixels)
    }
}

fn padded_row(width: u32) -> usize {
    RenderDevice::align_copy_bytes_per_row(width as usize * 4)
}

fn headless(furnish: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    let plugins = bevy_plugins()
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .disable::<PipelinedRenderingPlugin>()
        .disable::<WinitPlugin>();
    app.add_plugins(plugins);
    furnish(&mut app);
    app.finish();
    app.cleanup();
    app
}

/// The graphics adapter's name, and whether it is a software rasterizer.
pub fn adapter() -> anyhow::Result<(String, bool)> {
    with_graphics(|| {
        let app = headless(|_| {});
        let adapter = app.world().resource::<RenderAdapterInfo>();
        (adapter.name.clone(), super::quality::is_software(adapter))
    })
}
