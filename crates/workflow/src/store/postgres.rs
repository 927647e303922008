use std::error::Error;
use std::io;
use std::time::Duration;

use deadpool_postgres::tokio_postgres::Row;
use deadpool_postgres::tokio_postgres::types::{ToSql, Type};
use deadpool_postgres::{Manager, Object, Pool};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::{Revision, STEPS, Store, StoredRun, tls};

const CONNECTIONS: usize = 8;
/// For a connection and a statement together. It is longer than the server's own limit on a statement,
/// so that one which waits for a lock is cancelled there, and cannot take effect after its error.
const LONGEST_CALL: Duration = Duration::from_secs(8);

/// The advisory lock keeps servers that start together from racing, and the test spares a user who may not create tables.
const PREPARE: &str = "
    SET statement_timeout = '4s';
    DO $$ BEGIN
        IF to_regclass('prompt_runs') IS NULL THEN
            PERFORM pg_advisory_xact_lock(7411);
            CREATE TABLE IF NOT EXISTS prompt_runs (name text COLLATE \"C\" PRIMARY KEY, revision bigint NOT NULL, bytes bytea NOT NULL);
        END IF;
    END $$";

/// Keeps runs in PostgreSQL, in the table `prompt_runs`, which it creates. Any number of servers may share it.
///
/// It has a pool of connections on a thread of its own, so it can be used inside or outside an async
/// runtime. A lost connection fails the call that meets it, and the next one connects again.
pub struct PostgresStore {
    pool: Pool,
    runtime: Handle,
    /// Dropping it ends the thread.
    _stop: oneshot::Sender<()>,
}

/// The arguments of a statement, as `$1`, `$2` and `$3`.
#[derive(Default)]
struct Arguments {
    name: String,
    revision: i64,
    bytes: Vec<u8>,
}

impl PostgresStore {
    /// Connects to a URL such as `postgres://user:password@host/database?sslmode=verify-full`.
    ///
    /// `sslmode` and `sslrootcert` mean what they do to `psql`, and `verify-ca` also checks the host's
    /// name. No error holds the password.
    pub fn connect(url: &str) -> io::Result<Self> {
        let (config, tls) = tls::settings(url)?;
        let pool = Pool::builder(Manager::new(config, tls))
            .max_size(CONNECTIONS)
            .build()
            .map_err(io::Error::other)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        let store = Self { pool, runtime: runtime.handle().clone(), _stop: stop };
        std::thread::Builder::new().spawn(move || runtime.block_on(stopped))?;
        store.query("SELECT 1", Arguments::default()).map(|_| store)
    }

    fn query(&self, statement: &'static str, arguments: Arguments) -> io::Result<Vec<Row>> {
        let (pool, (sender, result)) = (self.pool.clone(), std::sync::mpsc::channel());
        self.runtime.spawn(async move {
            let mut client = None;
            let outcome =
                tokio::time::timeout(LONGEST_CALL, run(&pool, &mut client, statement, &arguments)).await;
            let outcome =
                outcome.unwrap_or_else(|_| Err(format!("no answer within {LONGEST_CALL:?}").into()));
            // Nothing is known of a connection after a failure, so it leaves the pool.
            drop(client.filter(|_| outcome.is_err()).map(Object::take));
            sender.send(outcome)
        });
        result.recv().map_err(io::Error::other)?.map_err(|cause| {
            let causes: Vec<String> =
                std::iter::successors(Some(&*cause as &dyn Error), |cause| (*cause).source())
                    .map(ToString::to_string)
                    .collect();
            io::Error::other(format!(
                "PostgreSQL: {}",
                causes[causes.len().saturating_sub(2)..].join(": ").replace('\n', " ")
            ))
        })
    }

    fn changes(
        &self,
        statement: &'static str,
        name: &str,
        expected: Revision,
        bytes: &[u8],
    ) -> io::Result<bool> {
        Ok(!self
            .query(
                statement,
                Arguments {
                    name: name.to_owned(),
                    revision: expected.0.cast_signed(),
                    bytes: bytes.to_vec(),
                },
            )?
            .is_empty())
    }
}

async fn run(
    pool: &Pool,
    client: &mut Option<Object>,
    statement: &str,
    arguments: &Arguments,
) -> Result<Vec<Row>, Box<dyn Error + Send + Sync>> {
    let client = client.insert(pool.get().await?);
    if Object::metrics(client).recycle_count == 0 {
        client.batch_execute(PREPARE).await?;
    }
    let typed: [(&(dyn ToSql + Sync), Type); 3] =
        [(&arguments.name, Type::TEXT), (&arguments.revision, Type::INT8), (&arguments.bytes, Type::BYTEA)];
    Ok(client.query_typed(statement, &typed).await?)
}

// A row's revision is the transaction that wrote it, so one that is removed and made again has another.
impl Store for PostgresStore {
    fn load(&self, name: &str) -> io::Result<Option<StoredRun>> {
        let rows = self.query(
            "SELECT bytes, revision FROM prompt_runs WHERE name = $1",
            Arguments { name: name.to_owned(), ..Arguments::default() },
        )?;
        let stored = |row: &Row| {
            Ok(StoredRun::new(row.try_get(0)?, Revision(row.try_get::<_, i64>(1)?.cast_unsigned())))
        };
        rows.first()
            .map(stored)
            .transpose()
            .map_err(io::Error::other::<deadpool_postgres::tokio_postgres::Error>)
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool> {
        let statement = match expected {
            None => {
                "INSERT INTO prompt_runs VALUES ($1, txid_current(), $3) ON CONFLICT DO NOTHING RETURNING 1"
            }
            Some(_) => {
                "UPDATE prompt_runs SET revision = txid_current(), bytes = $3 WHERE name = $1 AND revision = $2 RETURNING 1"
            }
        };
        self.changes(statement, name, expected.unwrap_or(Revision(0)), bytes)
    }

    fn names(&self) -> io::Result<Vec<String>> {
        let rows = self.query(
            "SELECT name FROM prompt_runs WHERE NOT starts_with(name, $1)",
            Arguments { name: STEPS.to_owned(), ..Arguments::default() },
        )?;
        rows.iter().map(|row| row.try_get(0).map_err(io::Error::other)).collect()
    }

    fn remove(&self, name: &str, expected: Revision) -> io::Result<bool> {
        self.changes(
            "DELETE FROM prompt_runs WHERE name = $1 AND revision = $2 RETURNING 1",
            name,
            expected,
            &[],
        )
    }
}

/// Leaves out the URL.
impl std::fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PostgresStore").finish_non_exhaustive()
    }
}
