// Leaks cycles of Rc if it has an argument, and otherwise fills a local while another thread works.
use std::{cell::RefCell, hint::black_box, rc::Rc, thread, time::Duration};

struct Node(RefCell<Option<Rc<Node>>>, Vec<u8>);

#[inline(never)]
fn node(is_cycle: bool) -> Rc<Node> {
    let node = Rc::new(Node(RefCell::new(None), vec![1; 8000]));
    if is_cycle {
        *node.0.borrow_mut() = Some(node.clone());
    }
    black_box(&node.1);
    node
}

fn main() {
    let is_cycle = std::env::args().len() > 1;
    let mut kept = Vec::new();

    thread::spawn(|| loop {
        black_box(vec![1u8; 50000]);
        thread::sleep(Duration::from_micros(200));
    });
    for _ in 0..3000 {
        kept.extend(Some(node(is_cycle)).filter(|_| !is_cycle));
        thread::sleep(Duration::from_millis(1));
    }
    black_box(&kept);
}
