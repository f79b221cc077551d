// The shader of `DioramaMaterial`. Each vertex carries the rule for when its piece is shown and how it moves,
// so a year changes only `scene.dials`. Light is computed per vertex, which suits flat facets and keeps a
// software rasterizer fast.

#import bevy_pbr::mesh_functions::get_world_from_local
#import bevy_pbr::mesh_view_bindings::view
#ifdef REAL_SHADOWS
#ifndef PREPASS_PIPELINE
#import bevy_pbr::shadows::fetch_directional_shadow
#endif
#endif

// `SceneUniform` in crates/view/src/diorama/material.rs.
struct Scene {
    // xyz: toward the sun. w: seconds.
    sun: vec4<f32>,
    // w: how far night has fallen.
    sunlight: vec4<f32>,
    // w: the brightness of things that glow.
    skylight: vec4<f32>,
    // xyz: how far it is autumn, winter and spring.
    season: vec4<f32>,
    // For each side. w: the share of the island that it holds.
    faction: array<vec4<f32>, 6>,
    // For each side. w: the share of windows that are lit.
    crop: array<vec4<f32>, 6>,
    // For each side: how parched, sick, cruel and scorched its land is.
    blight: array<vec4<f32>, 6>,
    // `GaugeValues`, four to a row.
    dials: array<vec4<f32>, 72>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> scene: Scene;

// `SurfaceKind` in crates/view/src/palette.rs.
const GROUND = 1u;
const FACTION = 2u;
const MASONRY = 3u;
const WINDOW = 4u;
const CROP = 5u;
const LEAF = 6u;
const WATER = 7u;
const GOLD = 8u;
const LIGHT = 9u;
const SHADE = 10u;
const VAPOUR = 11u;
const SKY = 12u;
const STAR = 13u;
const FIGURE = 14u;

// `PieceMotion` in crates/view/src/diorama/mesh_builder.rs.
const PACE = 1u;
const MARCH = 2u;
const DRIFT = 3u;
const FLICKER = 4u;
const FLUTTER = 5u;
const SPIN = 6u;
const RIPPLE = 7u;

const TAU = 6.2831853;

// `Vertex` in crates/view/src/diorama/material.rs.
struct Vertex {
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3<f32>,
    // Zero for a piece that faces the camera.
    @location(1) normal: vec3<f32>,
    // a: sunlit share if solid, opacity if not.
    @location(2) color: vec4<f32>,
    // xyz: where the piece grows from. w: its phase; on the ground, the next nearest side.
    @location(3) anchor: vec4<f32>,
    // xyz: how far it goes. w: cycles a second. On the ground, xy: the land shares at which its two nearest sides
    // reach it, z: how much of it can wither, and w: how much of its weather is the second side's.
    @location(4) travel: vec4<f32>,
    // xy: the `GaugeIndex` that shows it, and the threshold. zw: the same for hiding it.
    @location(5) rule: vec4<f32>,
    // `SurfaceKind`, `PieceMotion`, the range of gauge values over which it appears, and side.
    @location(6) style: vec4<f32>,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) color: vec4<f32>,
#ifdef SOLID
    // How far inside the borders of its two nearest sides this is.
    @location(1) inside: vec2<f32>,
    // Their colours, packed.
    @location(2) @interpolate(flat) liveries: vec2<u32>,
#ifdef REAL_SHADOWS
    // The part of `color` that a shadow takes away.
    @location(3) sunshine: vec3<f32>,
    @location(4) world: vec3<f32>,
    @location(5) normal: vec3<f32>,
#endif
#endif
}

fn dial(index: f32) -> f32 {
    let at = u32(index);
    return scene.dials[at >> 2u][at & 3u];
}

// WebGL2 has no `pack4x8unorm`.
fn pack_color(color: vec3<f32>) -> u32 {
    let bytes = vec3<u32>(saturate(color) * 255.0 + 0.5);
    return bytes.r | (bytes.g << 8u) | (bytes.b << 16u);
}

fn unpack_color(bytes: u32) -> vec3<f32> {
    return vec3<f32>(vec3(bytes, bytes >> 8u, bytes >> 16u) & vec3(255u)) / 255.0;
}

fn luminance(color: vec3<f32>) -> f32 {
    return dot(color, vec3(0.3, 0.6, 0.1));
}

fn turned(v: vec3<f32>, angle: f32) -> vec3<f32> {
    let c = cos(angle);
    let s = sin(angle);
    return vec3(v.x * c + v.z * s, v.y, v.z * c - v.x * s);
}

// Living green under drought, plague, cruelty and fire.
fn blighted(color: vec3<f32>, blight: vec4<f32>) -> vec3<f32> {
    let value = luminance(color);
    var out = mix(color, vec3(1.62, 0.94, 0.34) * (value * 0.85 + 0.05), blight.x * 0.92);
    out = mix(out, vec3(0.72, 0.95, 0.38) * value * 0.7, blight.y * 0.6);
    out = mix(out, vec3(0.62, 0.46, 0.56) * value * 0.6, sqrt(blight.z) * 0.92);
    return mix(out, vec3(0.42, 0.34, 0.33) * value * 0.55, blight.w * 0.72);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let finish = u32(in.style.x);
    let motion = u32(in.style.y);
    let side = u32(in.style.w);
    let time = scene.sun.w;
    let night = scene.sunlight.w;
    let cycle = fract(time * in.travel.w + in.anchor.w);
    let wave = sin(cycle * TAU);

    let shown = smoothstep(0.0, in.style.z, dial(in.rule.x) - in.rule.y)
        * (1.0 - smoothstep(0.0, 0.03, dial(in.rule.z) - in.rule.w));
#ifdef SOLID
    var offset = (in.position - in.anchor.xyz) * shown;
#else
    var offset = (in.position - in.anchor.xyz) * step(0.002, shown);
#endif
    var anchor = in.anchor.xyz;
    var normal = in.normal;
    var opacity = in.color.a * shown;

    if motion == PACE || motion == MARCH {
        let along = select(cycle, smoothstep(0.1, 0.9, abs(cycle * 2.0 - 1.0)), motion == PACE);
        anchor += in.travel.xyz * along + vec3(0.0, 0.12 * abs(sin(time * 6.0 + in.anchor.w * 40.0)), 0.0);
    } else if motion == DRIFT {
        anchor += in.travel.xyz * cycle;
        offset *= 0.5 + cycle;
        opacity *= min(cycle * 6.0, 1.0) * (1.0 - cycle);
    } else if motion == FLICKER {
        offset *= vec3(1.0 - 0.12 * wave, 1.0 + 0.28 * wave, 1.0 - 0.12 * wave);
    } else if motion == FLUTTER {
        offset.z += 0.22 * offset.x * sin(cycle * TAU - offset.x * 1.6);
    } else if motion == SPIN {
        // About a point `travel` away from the anchor.
        anchor += in.travel.xyz - turned(in.travel.xyz, cycle * TAU);
        offset = turned(offset, cycle * TAU);
        normal = turned(normal, cycle * TAU);
    } else if motion == RIPPLE {
        offset *= cycle;
        opacity *= 1.0 - cycle * cycle;
    }

    let faces_camera = dot(in.normal, in.normal) < 0.5;
    let local = anchor + select(offset, vec3(0.0), faces_camera);
    let world_from_local = get_world_from_local(in.instance);
    var world = (world_from_local * vec4(local, 1.0)).xyz;
    normal = (world_from_local * vec4(normal, 0.0)).xyz * inverseSqrt(dot(world_from_local[0], world_from_local[0]));
    if faces_camera {
        world += view.world_from_view[0].xyz * offset.x + view.world_from_view[1].xyz * offset.y;
        normal = vec3(0.0, 1.0, 0.0);
    }

    var out: Varyings;
    var albedo = in.color.rgb;
    let blight = scene.blight[side];
    let faction = scene.faction[side].rgb;
    let glow = scene.skylight.w;

#ifdef SOLID
    let crop = scene.crop[side];
    var emitted = vec3(0.0);
    out.inside = vec2(-1.0);
    if finish == GROUND {
        let other = u32(in.anchor.w);
        albedo = blighted(albedo, mix(blight, scene.blight[other], in.travel.w) * in.travel.z);
        let margin = vec2(scene.faction[side].w, scene.faction[other].w) - in.travel.xy;
        out.inside = min(margin, (margin - margin.yx) * 0.5);
        out.liveries = vec2(pack_color(scene.faction[side].rgb), pack_color(scene.faction[other].rgb));
    } else if finish == LEAF {
        // The darkest leaves are needles, which keep their colour.
        let turns = step(0.16, luminance(albedo));
        albedo = mix(albedo, mix(vec3(0.62, 0.1, 0.03), vec3(0.8, 0.42, 0.04), in.anchor.w), scene.season.x * turns);
        albedo = mix(albedo, vec3(0.95, 0.55, 0.66), scene.season.z * turns * step(0.55, in.anchor.w));
        albedo = blighted(albedo, blight);
    } else if finish == FACTION {
        albedo *= faction * (1.0 - 0.7 * blight.w);
    } else if finish == MASONRY {
        let kept = 1.0 - max(blight.z, 0.45 * blight.w);
        albedo = mix(vec3(0.13, 0.12, 0.15) * luminance(albedo), albedo, kept * kept);
    } else if finish == WINDOW {
        let lit = step(in.anchor.w, crop.w) * (0.3 + 2.6 * night);
        emitted = mix(albedo, vec3(1.0, 0.05, 0.02), blight.z) * lit * glow;
        albedo = vec3(0.03, 0.025, 0.04);
    } else if finish == CROP {
        albedo *= crop.rgb;
    } else if finish == WATER {
        let shimmer = sin(time * 1.3 + local.x * 0.9 + local.z * 0.4) * sin(time * 0.9 - local.z * 1.1 + in.anchor.w * TAU);
        emitted = albedo * 0.16 + vec3(0.10, 0.13, 0.13) * max(shimmer, 0.0) * max(shimmer, 0.0);
    } else if finish == GOLD {
        emitted = albedo * vec3(1.0, 0.7, 0.4) * (0.1 + 0.4 * night + 0.3 * max(normal.y, 0.0)) * glow;
    }

    // Snow lies deep on the hills and the trees, and thinly on the fields.
    let holds_snow = select(select(0.0, 0.6, finish == LEAF), 0.14 + 0.76 * smoothstep(1.5, 4.0, local.y), finish == GROUND);
    albedo = mix(albedo, vec3(0.72, 0.78, 0.88), scene.season.y * holds_snow * smoothstep(0.2, 0.7, normal.y) * (1.0 - blight.x));
    // Colours drain by moonlight.
    albedo = mix(albedo, vec3(luminance(albedo)), select(0.0, 0.2 * night, finish == GROUND || finish == LEAF));
    let clouds = sin(world.x * 0.075 - time * 0.06 + 1.7 * sin(world.z * 0.06)) * sin(world.z * 0.095 + time * 0.025 + 1.0);
#ifdef REAL_SHADOWS
    let sunlit = 1.0 - 0.3 * smoothstep(0.35, 0.75, clouds);
#else
    let sunlit = in.color.a * (1.0 - 0.42 * smoothstep(0.35, 0.75, clouds));
#endif
    let toward_eye = normalize(view.world_position - world);
    let facing = clamp(dot(normal, scene.sun.xyz) * 0.92 + 0.08, 0.0, 1.0);
    let rim = pow(1.0 - abs(dot(normal, toward_eye)), 3.0);
    var ambient = mix(vec3(0.20, 0.13, 0.30), scene.skylight.rgb, normal.y * 0.4 + 0.6) * (1.0 + 0.5 * rim);
    // Walls that face away from the sun catch light from the ground.
    ambient += scene.sunlight.rgb * 0.2 * (1.0 - facing) * (1.0 - abs(normal.y)) * step(0.0, local.y);
    var sunshine = albedo * scene.sunlight.rgb * facing * sunlit;
    if finish == FIGURE {
        let lamp = normalize(toward_eye - 0.55 * view.world_from_view[0].xyz + vec3(0.0, 0.45, 0.0));
        ambient = vec3(0.26, 0.24, 0.3) + vec3(0.72, 0.66, 0.56) * max(dot(normal, lamp), 0.0);
        sunshine *= 0.25;
    }
    // Pale walls in full sun would otherwise burn out.
    let exposure = 1.0 / (1.0 + 0.9 * max(luminance(albedo * ambient + sunshine) - 0.45, 0.0));
    sunshine *= exposure;
    var color = albedo * ambient * exposure + sunshine + emitted;
    // The underside sinks into the void.
    color = mix(color, vec3(0.012, 0.009, 0.04), smoothstep(-6.0, -52.0, local.y) * 0.85);

    if finish == LIGHT {
        color = albedo * glow;
    } else if finish == SKY {
        color = albedo * (0.3 + 1.9 * luminance(scene.skylight.rgb));
    }
    out.color = vec4(color, 1.0);
#ifdef REAL_SHADOWS
    out.sunshine = sunshine * select(step(-6.0, local.y), 0.0, finish == LIGHT || finish == SKY || finish == FIGURE);
    out.world = world;
    out.normal = normal;
#endif
#else
#ifdef REAL_SHADOWS
    opacity *= select(1.0, 0.0, finish == SHADE);
#endif
    // Premultiplied: light adds, shade only covers, and vapour does both.
    if finish == SHADE {
        out.color = vec4(albedo, 1.0) * opacity * min(luminance(scene.sunlight.rgb) + 0.1, 1.0);
    } else if finish == VAPOUR {
        // It thins near the eye, or it would hide a close-up.
        opacity *= 0.06 + 0.94 * smoothstep(22.0, 75.0, distance(view.world_position, world));
        out.color = vec4(albedo * (scene.sunlight.rgb * 0.5 + scene.skylight.rgb), 1.0) * opacity;
    } else if finish == WINDOW {
        out.color = vec4(mix(albedo, vec3(1.0, 0.05, 0.02), blight.z) * opacity * night * night, 0.0);
    } else {
        let twinkle = select(1.0, (0.55 + 0.45 * night) * (0.8 + 0.2 * wave), finish == STAR);
        out.color = vec4(select(albedo, albedo * faction, finish == FACTION) * opacity * twinkle, 0.0);
    }
#endif

    // The sky keeps its distance wherever the camera goes.
    world += select(vec3(0.0), view.world_position, finish == SKY || finish == STAR);
    out.position = view.clip_from_world * vec4(world, 1.0);
#ifdef PREPASS_PIPELINE
    // The sky and the lights cast no shadow.
    out.position = select(out.position, vec4(0.0, 0.0, 0.0, 1.0), finish == SKY || finish == LIGHT);
#endif
    return out;
}

#ifdef PREPASS_PIPELINE
@fragment
fn fragment() {}
#else
@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
#ifdef SOLID
    let inside = max(in.inside.x, in.inside.y);
    let faction = unpack_color(select(in.liveries.x, in.liveries.y, in.inside.y > in.inside.x));
    let border = saturate(1.0 - inside * 28.0);
    let tint = saturate(inside * 3000.0) * (0.1 + 0.6 * border * border * border);
    var lit = in.color.rgb;
#ifdef REAL_SHADOWS
    let world = vec4(in.world, 1.0);
    lit -= in.sunshine * (1.0 - fetch_directional_shadow(0u, world, in.normal, (view.view_from_world * world).z, in.position.xy));
#endif
    let color = mix(lit, faction * luminance(lit) * (2.0 + 2.6 * border), tint);
    // A little noise hides the bands in the dark sky.
    let grain = fract(dot(in.position.xy, vec2(0.75487766, 0.56984029))) - 0.5;
    return vec4(color + grain * 0.0007, 1.0);
#else
    return in.color;
#endif
}
#endif
