/* An MPI job whose higher ranks have more to do. The others wait for them. */
#include "scenario.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    use_own_clock();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    LAPSE_ZONE("step");
    call("compute", 100 * (uint64_t)(rank + 1));
    if (rank == 1)
        call("write", 40);
    MPI_Barrier(MPI_COMM_WORLD);
    call("wait", 100 * (uint64_t)(ranks - rank - 1));
    return MPI_Finalize();
}
