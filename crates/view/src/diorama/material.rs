//! Defines the diorama's material and vertex format, which `diorama.wgsl` mirrors.

use bevy::asset::{RenderAssetUsages, uuid_handle};
use bevy::mesh::{Indices, MeshVertexAttribute, MeshVertexBufferLayoutRef, PrimitiveTopology, VertexFormat};
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, ShaderType, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use gilded_void_core::world::MAX_REALMS;

use super::gauge::PER_SIDE;

const SHADER: Handle<Shader> = uuid_handle!("6b1d0c1e-52f7-4a0b-9d53-7c1f0a9e4b21");

const ANCHOR: MeshVertexAttribute = MeshVertexAttribute::new("Anchor", 0x6011_0001, VertexFormat::Float32x4);
const TRAVEL: MeshVertexAttribute = MeshVertexAttribute::new("Travel", 0x6011_0002, VertexFormat::Float32x4);
const RULE: MeshVertexAttribute = MeshVertexAttribute::new("Rule", 0x6011_0003, VertexFormat::Float32x4);
const STYLE: MeshVertexAttribute = MeshVertexAttribute::new("Style", 0x6011_0004, VertexFormat::Float32x4);

pub fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<DioramaMaterial>::default());
    bevy::asset::load_internal_asset!(
        app,
        SHADER,
        "../../../../assets/shaders/diorama.wgsl",
        Shader::from_wgsl
    );
}

/// In the order drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DrawLayer {
    Solid,
    Shade,
    Glow,
}

impl DrawLayer {
    pub const ALL: [Self; 3] = [Self::Solid, Self::Shade, Self::Glow];
}

#[derive(Debug, Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub color: Vec4,
    pub anchor: Vec4,
    pub travel: Vec4,
    pub rule: Vec4,
    pub style: Vec4,
}

impl Vertex {
    fn can_stand_for(&self, other: &Self) -> bool {
        let data = |it: &Self| (it.position, [it.color, it.anchor, it.travel, it.rule, it.style]);
        data(self) == data(other) && self.normal.abs_diff_eq(other.normal, 1e-3)
    }
}

/// Takes three corners for each triangle. Neighbours share what they can, because a software rasterizer spends
/// most of its time on vertices.
pub fn mesh(corners: &[Vertex]) -> Mesh {
    const NEIGHBOURHOOD: usize = 28;
    let mut vertices: Vec<Vertex> = Vec::new();
    let mut index_of = |corner: &Vertex| {
        let mut recent = (0..vertices.len()).rev().take(NEIGHBOURHOOD);
        recent.find(|at| vertices[*at].can_stand_for(corner)).unwrap_or_else(|| {
            vertices.push(*corner);
            vertices.len() - 1
        })
    };
    let indices = corners.iter().map(|corner| index_of(corner) as u32).collect();
    let triples = |field: fn(&Vertex) -> Vec3| vertices.iter().map(field).collect::<Vec<_>>();
    let quads = |field: fn(&Vertex) -> Vec4| vertices.iter().map(field).collect::<Vec<_>>();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_indices(Indices::U32(indices))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, triples(|vertex| vertex.position))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, triples(|vertex| vertex.normal))
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, quads(|vertex| vertex.color))
        .with_inserted_attribute(ANCHOR, quads(|vertex| vertex.anchor))
        .with_inserted_attribute(TRAVEL, quads(|vertex| vertex.travel))
        .with_inserted_attribute(RULE, quads(|vertex| vertex.rule))
        .with_inserted_attribute(STYLE, quads(|vertex| vertex.style))
}

const DIAL_ROWS: usize = MAX_REALMS * PER_SIDE / 4;

#[derive(Debug, Clone, ShaderType)]
pub struct SceneUniform {
    pub sun: Vec4,
    pub sunlight: Vec4,
    pub skylight: Vec4,
    pub season: Vec4,
    pub faction: [Vec4; MAX_REALMS],
    pub crop: [Vec4; MAX_REALMS],
    pub blight: [Vec4; MAX_REALMS],
    pub dials: [Vec4; DIAL_ROWS],
}

#[derive(Debug, Clone, Asset, TypePath, AsBindGroup)]
#[bind_group_data(PipelineVariant)]
pub struct DioramaMaterial {
    #[uniform(0)]
    pub scene: SceneUniform,
    pub layer: DrawLayer,
    pub has_shadows: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PipelineVariant {
    is_solid: bool,
    has_shadows: bool,
}

impl From<&DioramaMaterial> for PipelineVariant {
    fn from(material: &DioramaMaterial) -> Self {
        Self { is_solid: material.layer == DrawLayer::Solid, has_shadows: material.has_shadows }
    }
}

impl Material for DioramaMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        if self.layer == DrawLayer::Solid { AlphaMode::Opaque } else { AlphaMode::Premultiplied }
    }

    /// Sorts every shadow before every glow.
    fn depth_bias(&self) -> f32 {
        if self.layer == DrawLayer::Shade { -10_000.0 } else { 0.0 }
    }

    fn enable_prepass() -> bool {
        false
    }

    /// Pieces must cast their shadows from where the vertex shader has moved them.
    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let attributes = [
            Mesh::ATTRIBUTE_POSITION,
            Mesh::ATTRIBUTE_NORMAL,
            Mesh::ATTRIBUTE_COLOR,
            ANCHOR,
            TRAVEL,
            RULE,
            STYLE,
        ];
        let located: Vec<_> = (0..)
            .zip(attributes)
            .map(|(location, attribute)| attribute.at_shader_location(location))
            .collect();
        descriptor.vertex.buffers = vec![layout.0.get_layout(&located)?];
        let PipelineVariant { is_solid, has_shadows } = key.bind_group_data;
        for (name, _) in
            [("SOLID", is_solid), ("REAL_SHADOWS", has_shadows)].into_iter().filter(|(_, is_on)| *is_on)
        {
            descriptor.vertex.shader_defs.push(name.into());
            descriptor.fragment.iter_mut().for_each(|fragment| fragment.shader_defs.push(name.into()));
        }
        if !is_solid {
            descriptor.primitive.cull_mode = None;
        }
        Ok(())
    }
}
