//! Lists the names of each seat's rulers and houses. The rules draw from them, so a change here needs a new
//! rules version.

use super::MAX_REALMS;

pub(super) struct NamingStyle {
    pub kings: [&'static str; 4],
    pub queens: [&'static str; 4],
    pub houses: [&'static str; 6],
}

pub(super) const STYLES: [NamingStyle; MAX_REALMS] = [
    NamingStyle {
        kings: ["Aldric", "Edmer", "Godric", "Leofric"],
        queens: ["Averil", "Elswyth", "Mildred", "Osyth"],
        houses: ["Thornwood", "Ashgrove", "Hartwell", "Wynford", "Oakenshaw", "Fairmere"],
    },
    NamingStyle {
        kings: ["Azarel", "Kasim", "Tavish", "Zoran"],
        queens: ["Amira", "Nasrin", "Samira", "Zafira"],
        houses: ["Qadir", "Mirzan", "Sahrel", "Dastan", "Ilvane", "Khorsan"],
    },
    NamingStyle {
        kings: ["Daisen", "Haruki", "Renjo", "Takeo"],
        queens: ["Akemi", "Kaede", "Sayuri", "Tomoe"],
        houses: ["Kirino", "Hoshida", "Yanagi", "Minase", "Asagiri", "Tsukuda"],
    },
    NamingStyle {
        kings: ["Eirik", "Halvard", "Ragnvald", "Torvald"],
        queens: ["Astrid", "Gudrun", "Ragna", "Sigrun"],
        houses: ["Ulfing", "Skarde", "Vinterhall", "Bjornung", "Hrafnar", "Isfjord"],
    },
    NamingStyle {
        kings: ["Bran", "Cathal", "Eoghan", "Ronan"],
        queens: ["Aine", "Maeve", "Niamh", "Sorcha"],
        houses: ["Dunmore", "Carrach", "Glenavy", "Lorcan", "Tirconn", "Ardrach"],
    },
    NamingStyle {
        kings: ["Acatl", "Itzcal", "Tenoch", "Yaotl"],
        queens: ["Citlali", "Izel", "Nenetl", "Xochi"],
        houses: ["Tolmec", "Cuauhtli", "Ocelan", "Mazatl", "Huitzan", "Tepeyac"],
    },
];

pub(super) const BANNERS: [&str; 12] =
    ["stag", "heron", "lion", "falcon", "hare", "otter", "owl", "oak", "star", "moon", "key", "wheatsheaf"];
