// The Warehouse in Rust. tests/targets/warehouse.py says what it does.
#![allow(dead_code, clippy::upper_case_acronyms)]
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

struct Item {
    sku: &'static str,
    quantity: i32,
}

struct Row {
    id: usize,
    sender: String,
    subject: String,
    size: usize,
    unread: bool,
}

struct Door {
    room: Weak<Annex>,
}

enum Level {
    LOW = 0,
    HIGH = 2,
}

struct Kinds {
    balance: u128,
    price: u128,
    level: Level,
    floor: Level,
}

struct Annex {
    name: String,
    tags: HashSet<String>,
    seen: BTreeSet<String>,
    prices: BTreeMap<i32, f64>,
    labels: Mutex<HashMap<String, i32>>,
    shelf: Vec<Arc<Row>>,
    picked: Arc<Row>,
    door: Door,
    kinds: Kinds,
}

struct Warehouse {
    name: &'static str,
    open: bool,
    ratio: f64,
    big: i64,
    revision: i32,
    calls: i32,
    token_count: i32,
    password: &'static str,
    featured: Option<Arc<Item>>,
    items: Vec<Arc<Item>>,
    notes: Vec<String>,
    rows: Vec<Row>,
    annex: Option<Arc<Annex>>,
}

static WAREHOUSE: Mutex<Warehouse> = Mutex::new(Warehouse {
    name: "Central",
    open: true,
    ratio: 0.5,
    big: 9007199254740993,
    revision: 0,
    calls: 0,
    token_count: 12,
    password: "hunter2-planted-secret",
    featured: None,
    items: Vec::new(),
    notes: Vec::new(),
    rows: Vec::new(),
    annex: None,
});

fn row(id: usize) -> Row {
    Row { id, sender: format!("user{id}@example.com"), subject: format!("Subject {id}"), size: id, unread: true }
}

fn annex() -> Arc<Annex> {
    let shelf = vec![Arc::new(row(0)), Arc::new(row(1))];
    Arc::new_cyclic(|room| Annex {
        name: "Annex".into(),
        tags: ["new".into()].into(),
        seen: BTreeSet::new(),
        prices: [(7, 2.5)].into(),
        labels: Mutex::default(),
        picked: shelf[1].clone(),
        shelf,
        door: Door { room: room.clone() },
        kinds: Kinds { balance: 20 * 10u128.pow(18), price: 10u128.pow(20), level: Level::HIGH, floor: Level::LOW },
    })
}

/// Bumps until `turn` moves on.
fn tick(rate: u32, turn: &Arc<AtomicU64>) {
    let (own, turn, mut next) = (turn.fetch_add(1, SeqCst) + 1, turn.clone(), Instant::now());
    std::thread::spawn(move || {
        while rate > 0 {
            next += Duration::from_secs(1) / rate;
            std::thread::sleep(next.saturating_duration_since(Instant::now()));
            let mut warehouse = WAREHOUSE.lock().unwrap();
            if turn.load(SeqCst) != own {
                break;
            }
            warehouse.revision += 1;
        }
    });
}

fn main() {
    let turn = Arc::default();
    let items = [Item { sku: "A-1", quantity: 3 }, Item { sku: "B-2", quantity: 0 }];
    WAREHOUSE.lock().unwrap().items = items.map(Arc::new).into();
    println!("ready");
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (command, argument) = line.split_once(' ').unwrap_or((&line, ""));
        let number = argument.parse().unwrap_or(0);
        let (mut warehouse, mut answer) = (WAREHOUSE.lock().unwrap(), "ok".to_string());
        match command {
            "bump" => warehouse.revision += 1,
            "annex" => warehouse.annex = Some(annex()),
            "label" => {
                let bytes = (1..argument.len()).step_by(2).map(|at| u8::from_str_radix(&argument[at..at + 2], 16));
                let name = String::from_utf8(bytes.map(Result::unwrap).collect()).unwrap();
                warehouse.annex.as_ref().unwrap().labels.lock().unwrap().insert(name, 1);
            }
            "calls" => answer = warehouse.calls.to_string(),
            "feature" => warehouse.featured = Some(warehouse.items[0].clone()),
            "rows" => warehouse.rows = (0..number).map(row).collect(),
            "tick" => tick(number as u32, &turn),
            "churn" => warehouse.rows.iter_mut().step_by(20).for_each(|row| row.size += 1),
            _ => {}
        }
        println!("{answer}");
    }
}
