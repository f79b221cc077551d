//! Defines the quality presets. They share one diorama, and differ in anti-aliasing, bloom and shadows.

use bevy::camera::Hdr;
use bevy::post_process::bloom::{Bloom, BloomCompositeMode, BloomPrefilter};
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;

#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quality {
    /// For a software rasterizer.
    Low,
    /// Smooth edges.
    Medium,
    /// Smooth edges, bloom on gold and fire, and a moving sun with real shadows.
    High,
}

impl Quality {
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }

    pub(super) fn has_shadows(self) -> bool {
        self == Self::High
    }

    /// How far past white a light may go.
    pub(super) fn glow(self) -> f32 {
        if self == Self::High { 1.7 } else { 1.0 }
    }
}

pub fn plugin(chosen: Option<Quality>) -> impl Fn(&mut App) + Send + Sync {
    move |app| {
        app.add_systems(PreStartup, move |mut commands: Commands, adapter: Res<RenderAdapterInfo>| {
            commands.insert_resource(chosen.unwrap_or_else(|| default_for(&adapter)));
        });
        app.add_systems(Update, apply.run_if(resource_changed::<Quality>));
    }
}

pub fn is_software(adapter: &RenderAdapterInfo) -> bool {
    adapter.device_type == wgpu_types::DeviceType::Cpu
}

fn default_for(adapter: &RenderAdapterInfo) -> Quality {
    match adapter.device_type {
        wgpu_types::DeviceType::Cpu => Quality::Low,
        wgpu_types::DeviceType::DiscreteGpu if adapter.backend != wgpu_types::Backend::Gl => Quality::High,
        _ => Quality::Medium,
    }
}

fn apply(mut commands: Commands, quality: Res<Quality>, camera: Single<Entity, With<Camera3d>>) {
    let mut camera = commands.entity(*camera);
    camera.insert(if *quality == Quality::Low { Msaa::Off } else { Msaa::Sample4 });
    if *quality == Quality::High {
        let prefilter = BloomPrefilter { threshold: 1.0, threshold_softness: 0.4 };
        camera.insert(Bloom {
            intensity: 0.3,
            prefilter,
            composite_mode: BloomCompositeMode::Additive,
            ..Bloom::NATURAL
        });
    } else {
        camera.remove::<(Bloom, Hdr)>();
    }
}
