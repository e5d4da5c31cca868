"""Operations on graphs. Each can return an arc map, through which scores and gradients follow."""
