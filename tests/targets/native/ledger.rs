// Prints `ready`, and waits for a line.
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::Mutex;

#[derive(Debug)]
#[allow(dead_code)]
struct Entry {
    cents: i64,
    note: String,
    label: &'static str,
    paid: Option<u32>,
    tags: Vec<u8>,
}

static ENTRIES: Mutex<Vec<i64>> = Mutex::new(Vec::new());
static VISITS: AtomicU32 = AtomicU32::new(0);
static mut LAST: Entry = Entry { cents: 9, note: String::new(), label: "rent", paid: Some(3), tags: Vec::new() };

fn main() {
    ENTRIES.lock().unwrap().extend([5, 7]);
    VISITS.store(4, Ordering::SeqCst);
    let last = unsafe { &mut *std::ptr::addr_of_mut!(LAST) };
    last.note.push_str("late");
    last.tags.extend([1, 2]);
    println!("ready");
    std::io::stdin().read_line(&mut String::new()).unwrap();
    println!("{last:?}");
}
