//! Networks, readings and streams as people save them, to and from typed values.
//!
//! ```
//! use gsp_io::Network;
//!
//! let folder = std::env::temp_dir().join("gsp-io-front-page");
//! std::fs::create_dir_all(&folder)?;
//! let (nodes, readings) = (folder.join("nodes.csv"), folder.join("readings.csv"));
//! std::fs::write(&nodes, "Stations\nID;Latitude;Longitude\nBrest;48,4;-4,5\nRennes;48,1;-1,7\n")?;
//! std::fs::write(&readings, "id,value\nRennes,7.5\nBrest,NA\n")?;
//!
//! let network = Network::read(Some(&nodes), None, &[])?;
//! let (found, missing) = gsp_io::read_readings(&readings, network.names())?;
//! assert_eq!((network.names().name(found[0].node), found[0].value, missing), ("Rennes", 7.5, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every table goes through one reader, be it text, a workbook or GeoJSON. It takes commas,
//! semicolons, tabs, bars or spaces, decimal commas, the usual encodings, titles above the header
//! and units below it. What can be read in two ways is refused with the file, the line and the
//! cause. A [`Reader`] is told the names that a file has for its columns and its gaps.

mod destination;
mod error;
mod formats;
mod live_table;
mod lock;
mod names;
mod network;
mod output;
mod positions;
mod reader;
mod state;
mod stream;
mod text;
mod values;
mod vocabulary;

pub use destination::{check_outputs, is_same_input};
pub use error::Error;
pub use live_table::LiveTable;
pub use lock::StateLock;
pub use names::Names;
pub use network::{Columns, Network};
pub use output::{Output, TableWriter};
pub use reader::Reader;
pub use state::{Saved, foreign_state, read_saved, read_state, write_state};
pub use stream::{Frame, Stream};
pub use values::{Readings, read_nodes_listed, read_readings, read_signal, read_signals};
