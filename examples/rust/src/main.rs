//! A service whose history of replies has no bound. It runs for about two seconds.
//! Rust's default allocator calls malloc, so set no `#[global_allocator]`.
use std::{thread, time::Duration};

extern "C" {
    fn heapwhy_count_operations(count: u64);
}

fn handle_request(number: u32, history: &mut Vec<String>) {
    let reply = format!("reply {number:04} ").repeat(400);
    if number % 10 == 0 {
        history.push(reply);
    }
}

fn main() {
    let mut history = Vec::new();
    for number in 0..40_000 {
        handle_request(number, &mut history);
        // SAFETY: it takes no pointer, and any thread may call it.
        unsafe { heapwhy_count_operations(1) };
        if number % 200 == 0 {
            thread::sleep(Duration::from_millis(10));
        }
    }
    println!("{} replies kept", history.len());
}
