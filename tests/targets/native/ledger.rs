// One static of each kind. Each line of input is `put N` or `drop N`, and the answer is the map, as JSON.
#![allow(dead_code)]
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicBool, AtomicI16};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, RwLock};
use std::time::{Duration, SystemTime};

#[derive(PartialEq, Eq, Hash)]
enum Colour {
    Red,
    Green,
}

enum Payment {
    Waived,
    Cash(u32),
    Split(u8, u8),
    Card { number: String, is_valid: bool },
}

enum Sparse {
    Never(std::convert::Infallible),
    Unset,
    Set(bool),
}

#[repr(i32)]
enum Signed {
    Low(u8) = -2,
    High(u8) = 200,
}

#[derive(PartialEq, Eq, Hash)]
struct Id(u32);
struct Tree(Vec<Tree>);

trait Priced {
    fn price(&self) -> u128;
}

#[repr(align(32))]
struct Tea {
    cents: u128,
}

impl Priced for Tea {
    fn price(&self) -> u128 {
        self.cents
    }
}

struct Ledger {
    texts: (String, &'static str, Box<str>, Arc<str>, Cow<'static, str>, std::path::PathBuf, char),
    lists: (Vec<i8>, &'static [u16], Box<[bool]>, Rc<[u64]>, [char; 2], Vec<()>),
    ring: VecDeque<u8>,
    options: (Option<u32>, Option<String>, Option<String>, Option<bool>, Option<Box<i8>>, Option<char>, Option<u128>),
    twice: [Option<Option<bool>>; 3],
    payments: Vec<Payment>,
    signed: [Signed; 2],
    outcome: Result<Colour, String>,
    sparse: ([Sparse; 2], Result<u8, std::convert::Infallible>),
    tree: Tree,
    cells: (Cell<u8>, Rc<RefCell<Vec<u8>>>, Weak<u8>, Weak<u8>, Arc<RwLock<Id>>),
    atomics: (AtomicBool, AtomicI16),
    priced: (Box<dyn Priced>, Arc<dyn Priced>),
    by_id: HashMap<Id, Colour>,
    by_colour: HashMap<Colour, ()>,
    by_pair: BTreeMap<(u8, u8), &'static str>,
    members: (HashSet<u8>, BTreeSet<i8>),
    opened: SystemTime,
    address: std::net::SocketAddr,
    worker: std::thread::Thread,
    chain: LinkedList<u8>,
}

unsafe impl Send for Ledger {}

static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);
static TITLE: &str = "A constant";
static LATE: OnceLock<String> = OnceLock::new();
static TOTALS: LazyLock<RwLock<HashMap<String, usize>>> = LazyLock::new(RwLock::default);

mod sorted {
    pub static TOTALS: super::Mutex<super::BTreeMap<String, usize>> = super::Mutex::new(super::BTreeMap::new());
}

fn ledger() -> Ledger {
    let mut ring = VecDeque::with_capacity(4);
    ring.extend([2, 3]);
    ring.push_front(1);
    let card = Payment::Card { number: "42".into(), is_valid: true };
    Ledger {
        texts: ("naïve".into(), "b", "c".into(), "d".into(), "e".into(), "/f".into(), 'é'),
        lists: (vec![-1], &[2, 3], [true].into(), [4].into(), ['x', '\0'], vec![(); 2]),
        ring,
        options: (Some(0), None, Some(String::new()), Some(false), Some(Box::new(-3)), None, Some(7)),
        twice: [None, Some(None), Some(Some(true))],
        payments: vec![Payment::Waived, Payment::Cash(5), Payment::Split(1, 2), card],
        signed: [Signed::Low(1), Signed::High(2)],
        outcome: Ok(Colour::Green),
        sparse: ([Sparse::Unset, Sparse::Set(true)], Ok(1)),
        tree: Tree(vec![Tree(vec![])]),
        cells: (1.into(), Rc::new(vec![2].into()), Weak::new(), Rc::downgrade(&Rc::new(3)), Arc::new(Id(4).into())),
        atomics: (true.into(), (-5).into()),
        priced: (Box::new(Tea { cents: 6 }), Arc::new(Tea { cents: 7 })),
        by_id: [(Id(8), Colour::Red)].into(),
        by_colour: [(Colour::Green, ())].into(),
        by_pair: [((1, 2), "here"), ((0, 9), "there")].into(),
        members: ([4].into(), [2, -1].into()),
        opened: SystemTime::UNIX_EPOCH + Duration::from_millis(86_400_250),
        address: "127.0.0.1:80".parse().unwrap(),
        worker: std::thread::current(),
        chain: [1].into(),
    }
}

fn main() {
    *LEDGER.lock().unwrap() = Some(ledger());
    std::hint::black_box((&LEDGER, &TITLE));
    println!("ready");
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (command, count) = line.split_once(' ').unwrap();
        let (mut hashed, mut sorted) = (TOTALS.write().unwrap(), sorted::TOTALS.lock().unwrap());
        let count = count.parse().unwrap();
        LATE.get_or_init(|| command.into());
        for key in (0..count).map(|index| format!("k{index}")) {
            match command {
                "put" => (hashed.insert(key.clone(), count), sorted.insert(key, count)),
                _ => (hashed.remove(&key), sorted.remove(&key)),
            };
        }
        println!("{hashed:?}");
    }
}
