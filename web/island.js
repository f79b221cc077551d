// The map: `drawIsland(state)` returns the floating island as an <svg>.
//
// This is a classic script that carries its own colours, so that offline exports can inline it. The
// `island-*` classes are only hooks for optional animation.
//
// A place on the island is { x, z, y }: x to the right, z towards the viewer, and y up from the grass.
// A prop (a tree, a house) is drawn flat around its own foot, and then stood on a place.

globalThis.drawIsland = (() => {
  "use strict";

  const WIDTH = 800;
  const HEIGHT = 600;
  const TURN = 2 * Math.PI;
  const EXTENT = { x: 362, z: 300 };
  const SUMMIT = { x: 0, z: -165, y: 112 };
  const BRIDGE = { x: 0, z: 45 };

  const GOLD = "#EFC366";
  const DREAD = "#BCA4FF";
  const PRAYER = "#B4D9FF";
  const DREAM = "#A3ADFF";
  const NIGHT = "#1A1233";
  const SUNLIGHT = "#FFF3D6";
  const GLOWS = { gold: GOLD, dread: DREAD, prayer: PRAYER, dream: DREAM, fire: "#FF6A2B", plague: "#B5E04A" };
  const HERALDRY = [
    { side: -1, colour: "#35BFB8", roof: "#1FA3A3", wall: "#E9E6EE", cap: "spire" },
    { side: 1, colour: "#FFB294", roof: "#E8694A", wall: "#F8DDC0", cap: "dome" },
    { side: -1, colour: "#F590D0", roof: "#D955AC", wall: "#F3EAD8", cap: "dome" },
    { side: 1, colour: "#7FB0FF", roof: "#4478E6", wall: "#C9A680", cap: "spire" },
    { side: -1, colour: "#B4DC5A", roof: "#93C228", wall: "#C4C3C9", cap: "spire" },
    { side: 1, colour: "#F2E27A", roof: "#E6C22E", wall: "#FAEBC8", cap: "dome" },
  ];
  /** With more than two realms, each is drawn at this scale, around the mountain. */
  const RING_SCALE = 0.56;
  /** Where their capitals stand, clockwise from the front left, by the number of realms. */
  const RINGS = {
    3: [[-215, -10], [215, -10], [-95, 190]],
    4: [[-150, 160], [-230, -70], [230, -70], [150, 160]],
    5: [[-255, 40], [-205, -150], [205, -150], [255, 40], [-85, 205]],
    6: [[-110, 200], [-270, 45], [-205, -150], [205, -150], [270, 45], [110, 200]],
  };

  // Numbers and colours

  const clamp = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value));
  const ramp = (value, from, to) => clamp((value - from) / (to - from));
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const distance = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);
  const mean = (places, axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length;
  const middle = (places) => ({ x: mean(places, "x"), z: mean(places, "z") });
  const around = (centre, radius, angle) => ({
    x: centre.x + radius * Math.cos(angle),
    z: centre.z + radius * Math.sin(angle),
  });

  /** Each feature has dice of its own, so that a growing town cannot move a tree. */
  function dice(seed, feature) {
    let state = 2166136261;
    for (const letter of `${seed}/${feature}`) state = Math.imul(state ^ letter.codePointAt(0), 16777619);
    return (low = 0, high = 1) => {
      state = (state + 0x6d2b79f5) | 0;
      let bits = Math.imul(state ^ (state >>> 15), state | 1);
      bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
      return low + ((high - low) * ((bits ^ (bits >>> 14)) >>> 0)) / 2 ** 32;
    };
  }

  function mix(from, to, share) {
    const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
    const blend = (at) => Math.round(channel(from, at) * (1 - share) + channel(to, at) * share);
    return `#${[1, 3, 5].map((at) => blend(at).toString(16).padStart(2, "0")).join("")}`;
  }

  /** A colour in the sun (light up to 1) or in shadow (down to -1). */
  const lit = (colour, light) => mix(colour, light > 0 ? SUNLIGHT : NIGHT, clamp(Math.abs(light)));

  // SVG

  function node(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children.flat(Infinity).filter(Boolean));
    return element;
  }

  const group = (attributes, ...children) => node("g", attributes, children);
  const shape = (d, fill, more) => node("path", { d, fill, ...more });
  const line = (d, stroke, width, more) => shape(d, "none", { stroke, "stroke-width": width, ...more });
  const oval = (cx, cy, rx, ry, fill, more) => node("ellipse", { cx, cy, rx, ry, fill, ...more });
  const shadow = (radius) => oval(radius * 0.35, 0, radius, radius * 0.4, NIGHT, { opacity: 0.24 });
  // The stroke closes the hairlines that antialiasing leaves between neighbours.
  const facet = (places, fill) => shape(outline(places), fill, { stroke: fill, "stroke-width": 1.2 });

  const project = ({ x, z, y = 0 }) => [WIDTH / 2 + x * (1 + z / 5000), 282 + z * 0.47 - y];
  const point = (place) => project(place).map((value) => value.toFixed(1)).join(" ");
  const trail = (places) => `M${places.map(point).join("L")}`;
  const outline = (places) => `${trail(places)}Z`;
  const stand = (place, scale, ...parts) =>
    group({ transform: `translate(${point(place)}) scale(${scale.toFixed(2)})` }, parts);
  const prop = (place, scale, ...parts) => ({ place, z: place.z, drawing: stand(place, scale, parts) });
  const backToFront = (props) => props.flat(Infinity).filter(Boolean).sort((a, b) => a.z - b.z)
    .map(({ drawing }) => drawing);

  /** How squarely a triangle faces the sun, which is high on the left. */
  function sunOn([a, b, c]) {
    const [u, v] = [b, c].map((corner) => [corner.x - a.x, corner.y - a.y, corner.z - a.z]);
    const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    return (-0.72 * normal[0] + 0.5 * normal[1] + 0.48 * normal[2]) / (Math.hypot(...normal) || 1);
  }

  function facesViewer(corners) {
    const [[ax, ay], [bx, by], [cx, cy]] = corners.map(project);
    return (bx - ax) * (cy - ay) < (by - ay) * (cx - ax);
  }

  /** A faceted solid, stretched over rings of places from the top down. */
  function solid(rings, colourOf) {
    const faces = rings.slice(1).flatMap((lower, band) => lower.flatMap((_, index) => {
      const [upper, next] = [rings[band], (index + 1) % lower.length];
      return [[upper[index], upper[next], lower[index]], [upper[next], lower[next], lower[index]]]
        .map((corners, half) => ({ corners, colour: colourOf(band, half, middle(corners)) }));
    }));
    return backToFront(faces.filter(({ corners }) => facesViewer(corners)).map(({ corners, colour }) => ({
      z: middle(corners).z,
      drawing: facet(corners, lit(colour, Math.min(0.25, (sunOn(corners) - 0.5) * 0.7))),
    })));
  }

  // The lie of the land, which depends on the seed alone

  function survey(seed) {
    const roll = dice(seed, "land");
    const [bays, coves, bend] = times(3, () => roll(0, TURN));
    const reach = (angle) => 1 + 0.035 * Math.sin(4 * angle + bays) + 0.028 * Math.sin(7 * angle + coves);
    const coast = times(48, (index) => {
      const angle = (index / 48) * TURN;
      const radius = reach(angle) + roll(-0.018, 0.018);
      return { x: EXTENT.x * radius * Math.cos(angle), z: EXTENT.z * radius * Math.sin(angle), y: 0 };
    });
    // Under 1 on the island, and over 1 in the void.
    const outness = ({ x, z }) =>
      Math.hypot(x / EXTENT.x, z / EXTENT.z) / reach(Math.atan2(z / EXTENT.z, x / EXTENT.x));
    const riverX = (z) => 20 * Math.sin(z / 48 + bend) * ramp(Math.abs(z - BRIDGE.z), 0, 90);

    const grid = times(15, (row) => times(20, (column) => ({
      x: (column - 9.75 + (row % 2) / 2) * 46 + roll(-12, 12),
      z: (row - 7) * 50 + roll(-13, 13),
    })));
    const meadows = grid.slice(1).flatMap((near, row) => near.slice(1).flatMap((_, column) => {
      const [a, b, c, d] = [grid[row][column], grid[row][column + 1], near[column], near[column + 1]];
      return row % 2 ? [[a, b, d], [a, d, c]] : [[a, b, c], [b, d, c]];
    }))
      .filter((corners) => corners.some((corner) => outness(corner) < 1.06))
      .map((corners) => ({ corners, ...middle(corners), light: roll(-0.09, 0.07) }));
    return { coast, outness, riverX, meadows };
  }

  function underside({ seed, land }) {
    const roll = dice(seed, "underside");
    const rim = land.coast.filter((_, index) => index % 2 === 0);
    const ring = (places, width, depth, roughness) => places.map(({ x, z }) => {
      const inset = width * (1 + roll(-roughness, roughness) / 400);
      return { x: x * inset, z: z * inset, y: -depth + roll(-roughness, roughness) };
    });
    const rock = [ring(rim, 0.95, 20, 0), ring(rim, 0.85, 84, 12), ring(rim, 0.6, 148, 20),
      ring(rim, 0.3, 222, 22), ring(rim, 0.01, 300, 0)];
    const soil = [land.coast, ring(land.coast, 1, 7, 2), ring(land.coast, 0.975, 30, 5),
      ring(land.coast, 0.92, 54, 9)];
    const fangs = rock[2].filter(({ z }) => z > 30).map((root) => {
      const [girth, length] = [roll(26, 42), roll(14, 62)];
      const collar = times(5, (index) => ({ ...around(root, girth, (index / 5) * TURN), y: root.y + 26 }));
      return solid([collar, collar.map(() => ({ ...root, y: root.y - length }))], () => "#54427F");
    });
    return [
      solid(rock.slice(2), (band) => ["#4E3E7A", "#3B2F68"][band]),
      fangs,
      solid(rock.slice(0, 3), (band) => ["#80606E", "#654C7C"][band]),
      solid(soil, (band) => ["#6B5A35", "#96603F", "#B07E5E"][band]),
    ];
  }

  function islets({ seed }) {
    const roll = dice(seed, "islets");
    const berths = [[-352, 140, 30], [-330, -130, 14], [352, 165, 24], [345, -112, 11]];
    return berths.map(([x, drop, radius]) => {
      const centre = { x: x + roll(-10, 10), z: 0 };
      const height = -drop - roll(0, 24);
      const ring = (width, depth) => times(7, (index) => ({
        ...around(centre, radius * width * roll(0.8, 1.1), (index / 7) * TURN),
        y: height - radius * depth,
      }));
      const top = ring(0.9, 0);
      const rock = solid([top, ring(0.7, 0.6), ring(0, 1.6)], (band) => ["#96603F", "#654C7C"][band]);
      const tree = radius > 20 && stand({ ...centre, y: height }, 0.7, pine("#2E7D55"));
      return [rock, facet(top, "#5E9A4C"), tree];
    });
  }

  /** A colour as the troubles of one side leave it. The wilds have none. */
  function weathered(colour, realm) {
    if (!realm) return colour;
    const withered = mix(colour, realm.has("drought") ? "#C99A52" : "#9A8358", realm.withering);
    const ashen = mix(withered, "#54444C", realm.iron * 0.9);
    return realm.fallen ? mix(ashen, "#3F282C", 0.82) : ashen;
  }

  function grass({ land, realms }) {
    const [west, east] = [0, 1].map((index) => weathered("#66A648", realms[index]));
    return land.meadows.map(({ corners, x, z, light }) => {
      const colour = mix(west, east, ramp(x - land.riverX(z), -30, 30));
      const dusk = ramp(z, 0, -300) * 0.26 + ramp(land.outness({ x, z }), 0.65, 1) * 0.1;
      return facet(corners, lit(colour, light + 0.03 - dusk));
    });
  }

  /** The border spreads from the capital until it holds the realm's share of the meadows. */
  function territory({ land, realms }, realm) {
    const rivalLand = realms[1 - realm.index]?.land ?? 0;
    const overreach = Math.max(0, realm.land - 0.5) - Math.max(0, rivalLand - 0.5);
    const frontier = (z) => land.riverX(z) + realm.side * (24 - Math.max(-80, overreach * 600));
    const held = ({ x, z }) => (x - frontier(z)) * realm.side >= 0;
    const ashore = land.meadows.filter((meadow) => land.outness(meadow) < 1);
    const reaches = ashore.filter(held).map((meadow) => distance(meadow, realm.capital));
    reaches.sort((a, b) => a - b);
    const radius = reaches[Math.min(reaches.length - 1, Math.floor(realm.land * ashore.length))];
    const border = outline(times(64, (index) => {
      const place = around(realm.capital, radius * (1 + 0.025 * Math.sin(index)), (index / 64) * TURN);
      return held(place) ? place : { x: frontier(place.z), z: place.z };
    }));
    return [
      shape(border, realm.colour, { opacity: realm.fallen ? 0.04 : 0.15 - 0.1 * Math.max(realm.iron, realm.withering) }),
      line(border, realm.colour, 9, { opacity: 0.22 }),
      line(border, lit(realm.colour, 0.25), 2, { "stroke-dasharray": "7 6" }),
    ];
  }

  function river({ land, realms, paint, url }) {
    const swell = realms.some((realm) => realm.has("flood")) ? 1.8 : 1;
    const halfWidth = (z) => swell * (7 + 11 * ramp(z, -90, 280) + 1.5 * Math.sin(z)) * ramp(z, -75, -25);
    const bank = (z, offset) => ({ x: land.riverX(z) + offset, z });
    const course = times(20, (index) => -86 + index * 24);
    const ribbon = (share, margin) => outline([
      ...course.map((z) => bank(z, -halfWidth(z) * share - margin)),
      ...course.map((z) => bank(z, halfWidth(z) * share + margin)).reverse(),
    ]);
    // The fall hangs from wherever each bank meets the coast.
    const shore = land.coast.filter(({ z }) => z > 0);
    const shoreZ = (x) => {
      const after = shore.findIndex((place) => place.x < x);
      const [a, b] = [shore[after - 1], shore[after]];
      return a.z + (b.z - a.z) * ramp(x, a.x, b.x);
    };
    const mouth = shoreZ(land.riverX(300));
    const lip = times(7, (index) => {
      const { x } = bank(mouth, halfWidth(mouth) * (index / 3 - 1));
      return { x, z: shoreZ(x), y: 1 };
    });
    const foot = [lip[6], lip[0]].map((place) => ({ ...place, y: -164 }));
    const spray = lip.slice(1, 6).map((place, index) =>
      `M${point({ ...place, y: -4 - ((index * 13) % 22) })}v${80 + ((index * 29) % 40)}`);
    return [
      group({ "clip-path": url("coast") },
        shape(ribbon(1, 5), "#D2BC86"), shape(ribbon(1, 0), "#4FB4E4"), shape(ribbon(0.45, 0), "#7FD2F2")),
      shape(outline([...lip, ...foot]), paint.waterfall),
      line(spray.join(""), "#FFFFFF", 1.3,
        { class: "island-spray", opacity: 0.45, "stroke-dasharray": "10 22" }),
      line(trail(lip), "#E6F7FF", 3),
    ];
  }

  function mountains({ seed, realms }) {
    const roll = dice(seed, "mountains");
    const peak = (centre, radius, height, topWidth) => {
      const ring = (width, level, roughness) => times(11, (index) => ({
        ...around(centre, radius * width * (1 + roll(-roughness, roughness)), (index / 11) * TURN + level),
        y: height * level * (1 + roll(-roughness, roughness) * 0.8),
      }));
      const rings = [ring(topWidth, 1, 0), ring(0.22 + topWidth * 0.7, 0.76, 0.14), ring(0.52, 0.52, 0.2),
        ring(0.76, 0.26, 0.2), ring(1, 0, 0.12)];
      return solid(rings, (band, half, { x }) => {
        if (height > 60 && (band === 0 || (band === 1 && !half && roll() < 0.5))) return "#F4EEFA";
        const turf = weathered("#4F7A52", realms[x < 0 ? 0 : 1]);
        return mix(lit("#877C9F", roll(-0.12, 0.08)), turf, band === 3 ? 0.2 + half * 0.35 : 0);
      });
    };
    return [
      peak({ x: -92, z: -205 }, 62, roll(68, 88), 0.02),
      peak({ x: 96, z: -200 }, 60, roll(62, 84), 0.02),
      peak(SUMMIT, 98, SUMMIT.y, 0.22),
      peak({ x: -78, z: -128 }, 34, roll(26, 36), 0.05),
      peak({ x: 82, z: -125 }, 30, roll(22, 34), 0.05),
    ];
  }

  function throne({ paint }) {
    const rays = times(9, (index) => shape(`M-3 -12L0 ${index % 2 ? -25 : -33}L3 -12Z`, "#FFD873",
      { transform: `translate(0 -34) rotate(${(index - 4) * 24})` }));
    return stand(SUMMIT, 1,
      oval(0, -26, 84, 66, paint.gold, { opacity: 0.6 }),
      shape("M-25 -2L-14 4H14L25 -2V5L14 11H-14L-25 5Z", "#A79DBD"),
      shape("M-25 -2L-14 -8H14L25 -2L14 4H-14Z", "#E6DFF0"),
      rays,
      shape("M-13 0V-39L0 -51L13 -39V0Z", "#F5BE45"),
      shape("M0 -51L13 -39V0H0Z", "#DB9A2B"),
      shape("M-7 -14V-36L0 -43L7 -36V-14Z", "#7C1626"),
      shape("M-7 -15H7L10 -9H-10Z", "#B92A38"),
      shape("M-17 1V-21H-10V-9H10V-21H17V1H10V-3H-10V1Z", "#FFD873"));
  }

  function bridge() {
    return stand(BRIDGE, 1,
      shape("M-27 -4Q0 -17 27 -4V4Q0 -7 -27 4Z", "#DDD5E4"),
      shape("M-27 3Q0 -8 27 3V9H15Q0 -5 -15 9H-27Z", "#988EAE"),
      line("M-27 -5Q0 -18 27 -5", "#B3A9C6", 2.5));
  }

  // Props

  const pine = (leaf) => [
    shadow(9),
    line("M0 0V-6", "#54382B", 2.6),
    shape("M0 -35L-7 -18H-4L-10 -5L1 -3Z", lit(leaf, 0.08)),
    shape("M0 -35L7 -18H4L10 -6L1 -3Z", lit(leaf, -0.32)),
  ];

  const oak = (leaf) => [
    shadow(10),
    line("M0 0V-9", "#54382B", 2.8),
    shape("M-3 -26L7 -24L11 -15L6 -6L-5 -6L-11 -15Z", lit(leaf, -0.28)),
    shape("M-3 -26L7 -24L3 -14L-7 -9L-11 -15Z", leaf),
    shape("M-3 -26L7 -24L-4 -17L-11 -15Z", lit(leaf, 0.2)),
  ];

  const snag = () => line("M0 0V-21M0 -8L-7 -16V-20M0 -12L6 -18", "#3F2C28", 2);

  const CAPS = {
    spire: (r, { roof }) => [
      shape(`M${-r - 2} -1L0 ${-r * 2.3}L1 3Z`, lit(roof, 0.12)),
      shape(`M${r + 2} -1L0 ${-r * 2.3}L1 3Z`, lit(roof, -0.3)),
    ],
    dome: (r, { roof }) => [
      shape(`M${-r - 1} -1L${-r} ${-r * 0.7}L0 ${-r * 1.5}L${r} ${-r * 0.7}L${r + 1} -1L1 3Z`,
        lit(roof, -0.22)),
      shape(`M${-r - 1} -1L${-r} ${-r * 0.7}L0 ${-r * 1.5}L${r * 0.3} ${-r * 0.6}L1 3Z`, lit(roof, 0.14)),
      line(`M0 ${-r * 1.5}v-3`, GOLD, 1.2),
    ],
    spike: (r, { roof }) => [
      shape(`M${-r} 0L${-r - 3} ${-r * 1.4}L${-r / 2} -3L0 ${-r * 3}L1 3Z`, roof),
      shape(`M${r} 0L${r + 3} ${-r * 1.4}L${r / 2} -3L0 ${-r * 3}L1 3Z`, lit(roof, -0.45)),
    ],
    broken: (r, { wall }) =>
      shape(`M${-r} 0V${-r}L${-r / 3} -2L${r / 3} ${-r * 1.3}L${r} -1L1 3Z`, lit(wall, -0.2)),
  };

  function tower(radius, height, masonry, x = 0, y = 0) {
    return group({ transform: `translate(${x} ${y})` },
      shape(`M${-radius} -1L1 3V${-height + 3}L${-radius} ${-height - 1}Z`, masonry.wall),
      shape(`M${radius} -1L1 3V${-height + 3}L${radius} ${-height - 1}Z`, lit(masonry.wall, -0.36)),
      line(`M${radius / 2} ${-height + 6}v2`, masonry.lamp, 2),
      height > 20 && line(`M${-radius / 2} ${-height + 8}v4m0 7v3`, lit(masonry.wall, -0.6), 2),
      group({ transform: `translate(0 ${-height})` }, CAPS[masonry.cap](radius, masonry)));
  }

  const cottage = ({ wall, roof, lamp }) => [
    shape("M-9 -2L2 3V-8L-9 -12Z", wall),
    shape("M2 3L10 -1V-11L6 -16L2 -8Z", lit(wall, -0.36)),
    shape("M-11 -11L2 -6L6 -17L-6 -21Z", lit(roof, 0.08)),
    line("M6 -16.5L10.5 -10", lit(roof, -0.35), 1.8),
    line("M6 -6v2", lamp, 2),
  ];

  const keep = (masonry, colour) => [
    shadow(30),
    tower(6, 36, masonry, -15, -7),
    tower(6, 32, masonry, 16, -7),
    tower(12, 46, masonry),
    tower(6, 22, masonry, -18, 6),
    tower(6, 22, masonry, 18, 6),
    shape("M-12 9V-8H-8V-5H-4V-8H4V-5H8V-8H12V9Z", lit(masonry.wall, -0.14)),
    shape("M-4 9V2Q0 -4 4 2V9Z", "#3A2430"),
    masonry.cap !== "broken" && [line("M0 -66V-86", GOLD, 1.2), shape("M0 -86L15 -82L0 -77Z", colour)],
  ];

  const flame = () => group({ class: "island-flame" },
    shape("M0 2L-9 -4L-8 -17L-4 -12L1 -33L6 -15L9 -20L10 -5Z", "#FF6A2B", { opacity: 0.92 }),
    shape("M0 2L-5 -4L0 -18L5 -4Z", "#FFD35C"));

  const soldier = (colour, facing) => [
    shadow(4),
    line(`M${facing * 3} -1L${facing * 7} -22`, "#F1EDF7", 1),
    shape("M-4 0L-2.5 -10H2.5L4 0Z", colour, { stroke: NIGHT, "stroke-width": 0.8 }),
    oval(0, -12, 2.5, 2.7, "#E6E1EE"),
  ];

  function ruin({ haunts }, paint) {
    const stone = haunts ? DREAD : "#8C80AC";
    return [
      haunts && oval(0, -10, 48, 40, paint.dread, { class: "island-pulse" }),
      oval(0, 0, 21, 9, lit(stone, -0.55), { opacity: 0.75 }),
      shape("M-15 0V-21L-9 -27L1 -25L-1 -20L-7 -20L-9 -17V2Z", stone),
      shape("M-9 2V-17L-7 -20L-6 -17V0ZM9 1V-13L13 -17L15 -11V-1Z", lit(stone, -0.38)),
      shape("M5 -1V-16L9 -13V1ZM-4 7L-3 2L3 1L6 6Z", lit(stone, 0.12)),
    ];
  }

  // A realm

  /** Adds what drawing needs to a realm from the state: where it lies, and what it is built of. */
  function settle(realm, index) {
    const heraldry = HERALDRY[index];
    const at = (x, z) => ({ x: heraldry.side * x, z });
    const has = (fortune) => (realm.fortunes ?? []).includes(fortune);
    const size = clamp(realm.size ?? 0);
    const iron = ramp(realm.cruelty ?? 0, 0.25, 0.7);
    const famine = realm.hunger > 0 ? 0.6 + 0.3 * clamp(realm.hunger) : 0;
    const masonry = realm.fallen ? { wall: "#54414A", lamp: "#FF8A3C", cap: "broken" } : {
      wall: mix(heraldry.wall, "#6F687E", iron),
      roof: mix(heraldry.roof, "#D3222F", ramp(iron, 0.3, 0.7)),
      lamp: iron > 0.5 ? "#FF4B3E" : "#FFD873",
      cap: iron > 0.5 ? "spike" : heraldry.cap,
    };
    return {
      ...realm, ...heraldry, index, at, has, size, iron, masonry,
      land: clamp(realm.land ?? 0),
      withering: Math.max(famine, has("drought") ? 0.88 : 0),
      capital: at(196, 0),
      houses: Math.round(5 + 39 * size),
      radius: 56 + 44 * size,
      farms: [[132, 142], [186, 160], [92, 112], [146, 198], [84, 168], [200, 206]]
        .slice(0, 2 + Math.round(4 * size)).map(([x, z]) => at(x, z)),
      ruins: (realm.ruins ?? []).slice(-4).map((ruin, plot) =>
        ({ ...ruin, ...at(...[[256, 146], [82, 238], [305, 62], [282, -104]][plot]) })),
    };
  }

  function town({ seed }, realm) {
    const roll = dice(seed, `town ${realm.index}`);
    const { capital, masonry, radius } = realm;
    const start = roll(0, TURN);
    // Lots follow a sunflower's spiral, so a town grows outward and no house ever moves.
    const houses = times(realm.houses, (index) => {
      const lot = around(capital, Math.sqrt(1500 + index * 140), start + index * 2.39996);
      const [scale, tall, tone] = [roll(0.82, 1.05), roll() < 0.25, roll(-0.14, 0.16)];
      const own = { ...masonry, roof: masonry.roof && lit(masonry.roof, tone) };
      const gabled = !tall && (masonry.cap === "spire" || (masonry.cap !== "broken" && index % 3 === 0));
      const burns = realm.fallen ? index % 2 === 0 : (realm.has("raid") || realm.has("unrest")) && index < 2;
      return prop(lot, scale, gabled ? cottage(own) : tower(tall ? 5.5 : 7.5, tall ? 19 : 10, own),
        burns && flame());
    });
    const walls = realm.size > 0.4 && times(24, (index) => {
      const [from, to] = [index, index + 1].map((post) => around(capital, radius, (post / 24) * TURN));
      const top = [to, from].map((place) => ({ ...place, y: 9 }));
      const drawing = group({},
        facet([from, to, ...top], lit(masonry.wall, -0.3 - (middle(top).x - capital.x) / radius / 6)),
        line(trail(top), masonry.wall, 3, { "stroke-dasharray": "3 2.5", "stroke-linecap": "butt" }));
      return [
        !(realm.fallen && index % 3 === 1) && { z: middle(top).z, drawing },
        index % 4 === 0 && prop({ ...from, z: from.z + 8 }, 0.9, tower(5, 16 + 14 * realm.iron, masonry)),
      ];
    });
    const blaze = realm.fallen && group({ transform: "translate(0 -22) scale(1.7)" }, flame());
    return [houses, walls, prop(capital, 0.9 + 0.25 * realm.size, keep(masonry, realm.colour), blaze)];
  }

  /** What lies flat on a realm's ground: its road, its square, its fields and their afflictions. */
  function groundworks({ seed }, realm) {
    const roll = dice(seed, `fields ${realm.index}`);
    const disc = (centre, radius) => outline(times(14, (step) => around(centre, radius, (step / 14) * TURN)));
    const paving = weathered("#CDB78C", realm);
    const barren = realm.hunger > 0 || realm.fallen;
    const fields = realm.farms.map(({ x, z }, index) => {
      const corner = (across, down) => ({ x: x + across * 21 - down * 4, z: z + down * 20 + across * 3 });
      const crop = realm.has("surplus") ? "#FFD75E" : weathered(index % 2 ? "#B4CF4E" : "#E2C653", realm);
      const rows = [-0.72, -0.24, 0.24, 0.72].map((row) => trail([corner(-0.9, row), corner(0.9, row)]));
      return [
        facet([corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)], barren ? "#644430" : "#7A5A33"),
        line(rows.join(""), barren ? "#47301F" : crop, barren ? 1.4 : 2.9),
      ];
    });
    const scattered = () => around(realm.at(185, 60), roll(100, 165), roll(0, TURN));
    const pool = () => shape(disc(scattered(), roll(16, 34)), "#5DBBE6", { opacity: 0.7 });
    const crack = () => `M${point(scattered())}l${roll(5, 10)} 3l7 -4l${roll(4, 9)} 3m-8 -2l2 -5`;
    return [
      realm.has("drought") && line(times(16, crack).join(""), "#63431F", 1.2),
      realm.has("flood") && times(9, pool),
      line(`M${point(realm.capital)}Q${point(realm.at(110, 75))} ${point(BRIDGE)}`, paving, 7),
      shape(disc(realm.capital, realm.radius), mix(paving, "#2A0C16", realm.iron), { opacity: 0.75 }),
      fields,
    ];
  }

  function woods({ seed, land, realms }, index) {
    const roll = dice(seed, `woods ${index}`);
    const realm = realms[index];
    const cleared = (place) => realm && (
      distance(place, realm.capital) < realm.radius + 18
      || (Math.abs(place.x) < 260 && Math.abs(place.z - 65) < 55)
      || [...realm.farms, ...realm.ruins].some((plot) => distance(place, { ...plot, z: plot.z + 18 }) < 44));
    const mountainous = ({ x, z }) => Math.abs(x) < 150 && z < -95 - Math.max(0, Math.abs(x) - 110) * 2;
    // Groves follow the coast at even steps, so that no seed leaves it bare, and a few more stand inland.
    const groves = times(30, (step) => {
      const bearing = ((step % 20) / 19 - 0.5) * 2.9;
      const reach = step < 20 ? roll(0.78, 0.9) : roll(0.3, 0.7);
      const { x, z } = around({ x: 0, z: 0 }, reach, bearing);
      return { x: HERALDRY[index].side * x * EXTENT.x, z: z * EXTENT.z };
    });
    return groves.map((grove) => times(grove.z < -40 ? 7 : 3, () => {
      const place = around(grove, roll(8, 52), roll(0, TURN));
      const [scale, kind, frailty, tone] = [roll(0.62, 1.05), roll(), roll(), roll(-0.14, 0.1)];
      const onBank = (place.x - land.riverX(place.z)) * HERALDRY[index].side < 36;
      if (land.outness(place) > 0.94 || onBank || mountainous(place) || cleared(place)) return null;
      if (realm && frailty < (realm.fallen ? 0.7 : realm.withering * 0.5)) return prop(place, scale, snag());
      const evergreen = kind < (place.z < -40 ? 0.8 : 0.4);
      const leaf = evergreen ? "#2A8158" : kind > 0.9 ? "#E59B3A" : "#7DB843";
      return prop(place, scale, (evergreen ? pine : oak)(lit(weathered(leaf, realm), tone)));
    }));
  }

  function army(realm) {
    const ranks = times(18, (index) => {
      const [rank, file] = [Math.floor(index / 3), index % 3];
      const place = realm.at(30 + rank * 12 + file * 3, 38 + file * 20 + rank * 2);
      return prop(place, 1.15, soldier(realm.colour, -realm.side));
    });
    const standard = [line("M0 0V-46", "#F1EDF7", 1.4),
      shape(`M0 -46h${realm.side * 22}l${-realm.side * 5} 6l${realm.side * 5} 6H0Z`, realm.colour)];
    return [ranks, prop(realm.at(48, 36), 1, standard)];
  }

  function graves(realm) {
    const cross = () => line("M0 0V-11M-3.5 -8H3.5", "#EEE6D6", 2);
    return times(3 + Math.round(5 * clamp(realm.hunger)), (index) =>
      prop(realm.at(112 + index * 15, 116 + (index % 2) * 16), 1, cross()));
  }

  function nameplate(realm) {
    const letters = [...(realm.name ?? "")];
    const name = letters.length > 14 ? `${letters.slice(0, 13).join("")}…` : letters.join("");
    const fontSize = letters.length > 9 ? 21 : 27;
    // Text cannot be measured before it is on a page. East Asian letters and emoji are about twice as wide.
    const ems = [...name].reduce((sum, letter) => sum + (letter >= "\u2E80" ? 1.1 : 0.58), 0);
    const half = (ems * fontSize) / 2 + 10;
    return group({ transform: `translate(${WIDTH / 2 + realm.side * 205} 452)` },
      shape(`M${-half} -20H${half}l14 20l-14 20H${-half}l-14 -20Z`, "#0E0C20", {
        class: "island-plaque", "fill-opacity": 0.88,
        stroke: realm.colour, "stroke-opacity": 0.5, "stroke-width": 1.5,
      }),
      node("text", {
        y: fontSize / 3, fill: realm.colour, "text-anchor": "middle", "font-size": fontSize,
        ...(letters.length > 9 && { textLength: ems * fontSize, lengthAdjust: "spacingAndGlyphs" }),
        "font-family": "'Iowan Old Style', 'Palatino Linotype', Palatino, P052, Georgia, serif",
      }, name));
  }

  function side(scene, index) {
    const realm = scene.realms[index];
    if (!realm) return backToFront(woods(scene, index));
    const half = scene.land.coast.filter(({ x }) => x * realm.side > -1)
      .sort((a, b) => Math.atan2(a.z, Math.abs(a.x)) - Math.atan2(b.z, Math.abs(b.x)));
    return group({ "data-realm": index },
      // Invisible, but it makes the whole side a target for a finger.
      shape(outline(half), "#000000", { "fill-opacity": 0 }),
      backToFront([
        woods(scene, index),
        town(scene, realm),
        realm.ruins.map((plot) => prop(plot, 1.1, ruin(plot, scene.paint))),
        realm.at_war && army(realm),
        realm.hunger > 0 && graves(realm),
      ]),
      nameplate(realm));
  }

  // Light in the air

  function thread(from, to, rise, colour) {
    const arc = `M${point(from)}Q${point({ ...middle([from, to]), y: rise })} ${point(to)}`;
    return [
      line(arc, colour, 6, { opacity: 0.16 }),
      line(arc, colour, 1.2, { opacity: 0.8 }),
      line(arc, lit(colour, 0.6), 4, { class: "island-motes", "stroke-dasharray": "0.1 23.9" }),
    ];
  }

  function crown({ paint }, realm) {
    const place = { ...realm.capital, y: 112 + 18 * realm.size };
    return [
      thread({ ...SUMMIT, x: realm.side * 18, y: SUMMIT.y + 28 }, { ...place, y: place.y + 14 }, 190, GOLD),
      stand(place, 1.15,
        oval(0, -10, 46, 40, paint.gold, { opacity: 0.7 }),
        shape("M-15 -2L-11 -23L0 -12L11 -23L15 -2Z", "#B57A1E"),
        shape("M-15 0L-21 -21L-9 -11L0 -27L9 -11L21 -21L15 0Q0 6 -15 0Z", "#FFD465"),
        shape("M0 -27L9 -11L21 -21L15 0Q8 3 0 3Z", "#EDAE38"),
        shape("M0 -10L3.5 -5L0 0L-3.5 -5Z", "#B92A38"),
        [[-21, -21], [0, -27], [21, -21]].map(([x, y]) => oval(x, y, 2.4, 2.4, SUNLIGHT))),
    ];
  }

  /** The moon hangs on the seaward side of the keep, which leaves room for a crown or a beam. */
  function dream({ seed, paint }, realm) {
    const roll = dice(seed, `dream ${realm.index}`);
    const [x, y] = [realm.side * 68, -132 - 14 * realm.size];
    const moonlight = lit(DREAM, 0.6);
    const motes = times(16, (index) => {
      const [way, radius] = [index / 15, roll(1.2, 2.8)];
      return oval(x * way ** 1.6 + roll(-26, 26), -52 + (y + 66) * way + roll(-10, 10), radius, radius,
        index % 3 ? moonlight : DREAM);
    });
    const star = ([across, down, scale]) => shape("M0 -7Q1 -1 7 0Q1 1 0 7Q-1 1 -7 0Q-1 -1 0 -7Z", moonlight,
      { transform: `translate(${across} ${down}) scale(${scale})` });
    return [
      oval(0, -34, realm.radius + 34, 72, paint.dream, { opacity: 0.55 }),
      group({ class: "island-pulse" }, motes),
      group({ transform: `translate(${x} ${y})` },
        oval(0, 0, 62, 62, paint.dream, { opacity: 0.75 }),
        shape("M-3 -22A22 22 0 1 0 21 7A19 19 0 0 1 -3 -22Z", mix(DREAM, "#FFFFFF", 0.55)),
        [[13, -12, 0.9], [31, -22, 0.55], [-33, -17, 0.6]].map(star)),
    ];
  }

  function omens(scene, realm) {
    const { paint } = scene;
    const roll = dice(scene.seed, `omens ${realm.index}`);
    const { radius } = realm;
    const sky = project(realm.capital)[1];
    const sparks = (count, ceiling, colours) => times(count, (index) =>
      oval(roll(-radius, radius), -roll(20, ceiling), 1.8, 2.3, colours[index % colours.length]));
    const beam = (half, fill, opacity) =>
      shape(`M${-half} ${-sky}H${half}L${half * 0.6} -30H${-half * 0.6}Z`, fill, { opacity });
    const crow = () => `M${roll(-90, 70)} ${-roll(55, 105)}q4 -4 7 1q3 -5 7 -1`;
    return [
      realm.ruins.filter(({ haunts }) => haunts)
        .map((plot) => thread({ ...plot, y: 24 }, { ...realm.capital, y: 58 }, 135, DREAD)),
      stand(realm.capital, 1,
        realm.has("plague") && times(6, () => oval(roll(-70, 70), roll(-34, 22), 74, 34, paint.plague,
          { opacity: 0.5 })),
        realm.has("festival") && sparks(22, 120, ["#FFD873", "#FF9BC2", SUNLIGHT]),
        realm.hunger > 0 && line(times(5, crow).join(""), "#120D20", 2),
        realm.fallen && [
          oval(0, -24, radius + 60, 105, paint.fire, { class: "island-pulse", opacity: 0.6 }),
          sparks(26, 170, ["#FFB347", "#FF6A2B"]),
        ],
        realm.dreaming && dream(scene, realm),
        realm.prayer && group({ class: "island-pulse" },
          beam(9, paint.prayerBeam, 0.3), beam(1.8, paint.prayerBeam, 1), oval(0, -56, 54, 54, paint.prayer)),
        realm.decreed && group({ class: "island-pulse" },
          beam(30, paint.goldBeam, 0.22), beam(15, paint.goldBeam, 0.45), beam(5, paint.goldBeam, 1),
          oval(0, -30, 80, 62, paint.gold, { opacity: 0.75 }),
          oval(0, 0, radius + 14, (radius + 14) * 0.47, "none", { stroke: "#FFE29A", "stroke-width": 2.5 }))),
      scene.throne === realm.index && crown(scene, realm),
    ];
  }

  // More than two realms

  /** Draws a realm as it would be beside one rival, and shrinks it onto its seat in the ring. */
  function seated(scene, realm) {
    const [[fromX, fromY], [x, y]] = [realm.capital, realm.seat].map(project);
    const alone = { ...scene, throne: null };
    const grounds = oval(fromX, fromY + 12, 150, 76, weathered("#66A648", realm),
      { stroke: realm.colour, "stroke-width": 3.5, "stroke-dasharray": "12 10" });
    const drawing = group({
      "data-realm": realm.index,
      transform: `translate(${x} ${y}) scale(${RING_SCALE}) translate(${-fromX} ${-fromY})`,
    },
    grounds,
    shape(outline(times(14, (step) => around(realm.capital, realm.radius, (step / 14) * TURN))), weathered("#CDB78C", realm)),
    backToFront([
      town(scene, realm),
      realm.ruins.map((plot, at) => prop(around(realm.capital, 128, at * 1.1 - 0.3), 1.1, ruin(plot, scene.paint))),
      realm.at_war && times(8, (rank) => prop(realm.at(96 + rank * 8, 70 + (rank % 2) * 20), 1.4, soldier(realm.colour, -realm.side))),
    ]),
    omens(alone, { ...realm, ruins: [] }),
    scene.throne === realm.index && crown(scene, realm)[1],
    group({ transform: `translate(0 ${fromY - 452 + 72})` }, nameplate(realm)));
    return { z: realm.seat.z, drawing };
  }

  function ring(scene) {
    const seats = RINGS[scene.realms.length].map(([x, z]) => ({ x, z }));
    const wilds = { ...scene, realms: [] };
    const isClear = ({ place }) => seats.every((seat) => distance(seat, place) > 100);
    return [
      group({ "clip-path": scene.url("coast") }, grass(wilds)),
      river(scene),
      backToFront([0, 1].flatMap((index) => woods(wilds, index)).flat().filter((tree) => tree && isClear(tree))),
      mountains(wilds),
      throne(scene),
      bridge(),
      backToFront(scene.realms.map((realm) => seated(scene, { ...realm, seat: seats[realm.index] }))),
    ];
  }

  function valley(scene) {
    const { land, realms, paint, url } = scene;
    return [
      group({ "clip-path": url("coast") },
        grass(scene),
        realms.map((realm) => groundworks(scene, realm)),
        realms.map((realm) => territory(scene, realm))),
      line(outline(land.coast), SUNLIGHT, 1.2, { opacity: 0.2 }),
      river(scene),
      mountains(scene),
      throne(scene),
      bridge(),
      [0, 1].map((index) => side(scene, index)),
      group({ "pointer-events": "none" },
        realms.some((realm) => realm.at_war) && stand(BRIDGE, 1, oval(0, -8, 44, 30, paint.fire), flame()),
        realms.map((realm) => omens(scene, realm))),
    ];
  }

  // The whole

  /** Gradients and the clip of the coast, under ids that no other island on the page has. */
  function definitions(land) {
    const prefix = `island-${Math.random().toString(36).slice(2)}`;
    const url = (name) => `url(#${prefix}-${name})`;
    const paint = {};
    const gradient = (tag, name, attributes, stops) => {
      paint[name] = url(name);
      return node(tag, { id: `${prefix}-${name}`, ...attributes }, stops.map(([offset, colour, opacity]) =>
        node("stop", { offset, "stop-color": colour, "stop-opacity": opacity })));
    };
    const downward = (name, ...stops) => gradient("linearGradient", name, { x2: 0, y2: 1 }, stops);
    const defs = node("defs", {},
      Object.entries(GLOWS).map(([name, colour]) =>
        gradient("radialGradient", name, {}, [[0, colour, 0.85], [0.45, colour, 0.3], [1, colour, 0]])),
      downward("waterfall", [0, "#8FD8F5", 1], [0.45, "#7DB9EE", 0.8], [1, "#8F9BEE", 0]),
      downward("goldBeam", [0, GOLD, 0], [0.3, "#FFDF8E", 0.9], [0.85, SUNLIGHT, 1], [1, SUNLIGHT, 0]),
      downward("prayerBeam", [0, PRAYER, 0], [0.3, PRAYER, 0.9], [0.85, "#FFFFFF", 1], [1, "#FFFFFF", 0]),
      node("clipPath", { id: `${prefix}-coast` }, shape(outline(land.coast), "#000000")));
    return { defs, paint, url };
  }

  function describe({ realms, throne: holder }) {
    const news = realms.map((realm) => {
      const signs = [
        holder === realm.index && "holds the throne", realm.fallen && "burns", realm.hunger > 0 && "starves",
        realm.iron > 0.5 && "is ruled by cruelty", realm.at_war && "is at war", realm.prayer && "prays",
        realm.dreaming && "dreams",
      ].filter(Boolean);
      return `${realm.name} ${signs.join(", ") || "is at peace"}.`;
    });
    return ["A floating island.", ...news].join(" ");
  }

  return function drawIsland(state) {
    const land = survey(state.seed);
    const { defs, paint, url } = definitions(land);
    const realms = state.realms.map(settle);
    const scene = { seed: state.seed, throne: state.throne, land, realms, paint, url };
    return node("svg", {
      class: "island", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": describe(scene),
      "stroke-linejoin": "round", "stroke-linecap": "round",
    },
    defs,
    islets(scene),
    underside(scene),
    realms.length > 2 ? ring(scene) : valley(scene));
  };
})();
