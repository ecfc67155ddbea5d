// Statics kept by the crates that many programs use for that. Any line of input fills them.
use once_cell::sync::{Lazy, OnceCell};
use parking_lot::{Mutex, RwLock};
use zeroize::Zeroizing;

lazy_static::lazy_static! {
    static ref JARS: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());
}

static SHELVES: Lazy<RwLock<u8>> = Lazy::new(|| RwLock::new(2));
static OWNER: OnceCell<String> = OnceCell::new();
static SEAL: OnceCell<Zeroizing<[u8; 2]>> = OnceCell::new();

fn main() {
    println!("ready");
    for _ in std::io::stdin().lines() {
        log::set_max_level(log::LevelFilter::Warn);
        JARS.lock().push("jam");
        *SHELVES.write() += 1;
        SEAL.get_or_init(|| Zeroizing::new([7, 8]));
        println!("{}", OWNER.get_or_init(|| "Ada".into()));
    }
}
