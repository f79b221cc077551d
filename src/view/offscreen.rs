//! A picture of any year, with no display.

use std::io::Cursor;
use std::time::Duration;

use anyhow::Context;
use bevy::camera::RenderTarget;
use bevy::image::ImageFormat;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

use super::camera::Orbit;
use super::panels::Desk;
use super::stage::Clock;
use super::story::Stories;
use super::{Link, Quality, assemble, bevy_plugins, with_graphics};
use crate::world::CivId;

/// Frames for fonts, layout, shaders and the camera to settle. The clock is fixed, so a slow
/// machine takes the same picture as a fast one.
const SETTLING_FRAMES: usize = 8;
const FRAME: Duration = Duration::from_millis(250);
const MOST_FRAMES_FOR_A_CAPTURE: usize = 30;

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
    let mut stories = Stories::new(link);
    while !stories.main.is_settled() {
        stories.main.listen();
        stories.main.status.failure.take().map_or(Ok(()), |failure| Err(anyhow::anyhow!(failure)))?;
        std::thread::sleep(Duration::from_millis(5));
    }
    let mut app = with_graphics(|| headless(stories, still.quality))?;
    let target = Image::new_target_texture(still.size.0, still.size.1, TextureFormat::Rgba8UnormSrgb, None);
    let target = app.world_mut().resource_mut::<Assets<Image>>().add(target);
    let aim = RenderTarget::from(target.clone());
    app.add_systems(Startup, move |mut commands: Commands, camera: Single<Entity, With<Camera3d>>| {
        commands.entity(*camera).insert(aim.clone());
    });
    app.insert_resource(Clock { seconds: 20.0, hour: still.hour });
    app.insert_resource(still.close_on.map_or_else(Orbit::default, Orbit::close_on));
    app.insert_resource(Desk::for_a_picture(still.has_panels));

    for _ in 0..SETTLING_FRAMES {
        step(&mut app)?;
    }
    let (captured, picture) = crossbeam_channel::bounded(1);
    app.world_mut()
        .spawn(Screenshot::image(target))
        .observe(move |shot: On<ScreenshotCaptured>| drop(captured.try_send(shot.image.clone())));
    for _ in 0..MOST_FRAMES_FOR_A_CAPTURE {
        step(&mut app)?;
        if let Ok(image) = picture.try_recv() {
            return png(image);
        }
    }
    anyhow::bail!("the graphics driver never returned the picture. Try a smaller --size, or --quality low")
}

fn headless(stories: Stories, quality: Quality) -> App {
    let mut app = App::new();
    let plugins = bevy_plugins()
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<PipelinedRenderingPlugin>()
        .disable::<WinitPlugin>();
    app.add_plugins(plugins).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    assemble(&mut app, stories, Some(quality));
    app.finish();
    app.cleanup();
    app
}

fn step(app: &mut App) -> anyhow::Result<()> {
    app.update();
    anyhow::ensure!(
        app.should_exit().is_none(),
        "the graphics driver failed. Try a smaller --size, or --quality low"
    );
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    Ok(())
}

fn png(image: Image) -> anyhow::Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let format = ImageFormat::Png.as_image_crate_format().context("this build cannot write PNG")?;
    image.try_into_dynamic()?.into_rgb8().write_to(&mut file, format)?;
    Ok(file.into_inner())
}
